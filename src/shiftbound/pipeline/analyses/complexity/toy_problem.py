"""Figure 2 of Chuang et al.: two domains with disjoint support and mirrored class priors."""

import torch
from torch import Tensor, nn

from shiftbound.measures.risk import predict
from shiftbound.networks.divided import HeLinear
from shiftbound.networks.network import Network
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.pipeline.analyses.complexity.artifacts import ToyResult
from shiftbound.settings.proxy import InvariantSchedule
from shiftbound.training.batches import Batch
from shiftbound.training.engine import Loss, fit
from shiftbound.training.losses import cross_entropy
from shiftbound.training.samples import Labelled

_ROWS, _EPSILON, _RESTARTS, _ALPHA = 200, 0.15, 24, 0.4
_SCHEDULE = InvariantSchedule(
    epochs=400, batch_size=_ROWS, learning_rate=2e-2, decay_after=0.8, precision="float32"
)


def solve(encoder: str, seed: int) -> ToyResult:
    """Minimise source error plus the distance between one-dimensional encodings, from several
    starts. The points show the start with the least objective, which uses no target label.
    """
    with seeded(seed):
        source, target = _domain(1.0, 0.5 + _EPSILON), _domain(-1.0, 0.5 - _EPSILON)
        model = Stack.of(*(_network(encoder == "linear") for _ in range(_RESTARTS)))
    inputs = torch.cat([source.inputs, target.inputs])

    def objective(_: Batch) -> Loss:
        latent = model.part("encoder").run(inputs[None], training=True)
        scores = model.part("predictor").run(latent[:, :_ROWS], training=True)
        return Loss(cross_entropy(scores, source.labels).mean(1) + _ALPHA * _wasserstein(latent))

    fit([model], objective, [_ROWS], _SCHEDULE, seed)
    latent = model.part("encoder").evaluate(inputs)
    source_errors, errors = (
        (predict(model, s.inputs) != s.labels).double().mean(1) for s in (source, target)
    )
    objectives = source_errors + _ALPHA * _wasserstein(latent)
    best = int(objectives.argmin())
    return ToyResult(
        objective=float(objectives[best]),
        target_error=float(errors[best]),
        mean_target_error=float(errors.mean()),
        worst_target_error=float(errors.max()),
        x=inputs[:, 0].tolist(),
        y=inputs[:, 1].tolist(),
        encoding=latent[best].flatten().tolist(),
        label=torch.cat([source.labels, target.labels]).tolist(),
        domain=["source"] * _ROWS + ["target"] * _ROWS,
    )


def _wasserstein(latent: Tensor) -> Tensor:
    """In units of the encodings' SD. In one dimension it is exact, so no adversary is needed."""
    source, target = (side.sort(1).values for side in latent.flatten(1).chunk(2, 1))
    return (source - target).abs().mean(1) / (latent.flatten(1).std(1) + 1e-6)


def _domain(height: float, prior_of_ones: float) -> Labelled:
    labels = (torch.arange(_ROWS) < round(_ROWS * prior_of_ones)).long()
    centres = torch.stack([2.0 * labels - 1, torch.full((_ROWS,), height)], 1)
    return Labelled(centres + 0.12 * torch.randn(_ROWS, 2), labels)


def _network(linear: bool) -> Network:
    hidden = [HeLinear(2, 32), nn.ReLU(), HeLinear(32, 32), nn.ReLU()]
    return Network([nn.Linear(2, 1)] if linear else [*hidden, nn.Linear(32, 1)], [nn.Linear(1, 2)])
