"""Figure 2 of Chuang et al.: two domains with disjoint support and mirrored class shares."""

import torch
from scipy.spatial.distance import jensenshannon
from torch import Tensor, nn

from shiftbound.networks.divided import HeLinear
from shiftbound.networks.network import Network
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.settings.proxy import InvariantSchedule
from shiftbound.study.result import Result
from shiftbound.training.invariant import train_invariant, with_discriminator
from shiftbound.training.samples import Labelled

_ROWS, _EPSILON, _RESTARTS = 200, 0.15, 16
_SCHEDULE = InvariantSchedule(epochs=400, batch_size=_ROWS, learning_rate=5e-3, precision="float32")


def toy(encoder: str, seed: int) -> Result:
    """DANN with a one-dimensional encoding, from several starts. The points show the best start,
    judged by the DANN objective alone.
    """
    with seeded(seed):
        source, target = _domain(1.0, 0.5 + _EPSILON), _domain(-1.0, 0.5 - _EPSILON)
        start = Stack.of(*(_network(encoder == "linear") for _ in range(_RESTARTS)))
    model = with_discriminator(start, source.inputs, seed, width=16, depth=2)
    trained = train_invariant(model, source, source, target.unlabelled(), 1.0, _SCHEDULE, seed)
    encodings = [trained.network.part("encoder").evaluate(side.inputs) for side in (source, target)]
    objectives = trained.source_error(source) + torch.tensor([*map(_jensen_shannon, *encodings)])
    errors = trained.source_error(target)
    best = trained.members([int(objectives.argmin())]).network
    inputs = torch.cat([source.inputs, target.inputs])
    columns = {
        "x": inputs[:, 0].tolist(),
        "y": inputs[:, 1].tolist(),
        "encoding": best.part("encoder").evaluate(inputs).flatten().tolist(),
        "class": torch.cat([source.labels, target.labels]).tolist(),
        "domain": ["source"] * _ROWS + ["target"] * _ROWS,
    }
    summary = {
        "objective": float(objectives.min()),
        "target_error": float(errors[objectives.argmin()]),
        "mean_target_error": float(errors.mean()),
        "worst_target_error": float(errors.max()),
    }
    return Result(row=summary, columns=columns)


def _jensen_shannon(first: Tensor, second: Tensor) -> float:
    """From histograms: in one dimension there is no need to trust the discriminator."""
    both = torch.cat([first, second])
    counts = [side.histc(6, float(both.min()), float(both.max())) for side in (first, second)]
    return float(jensenshannon(*counts)) ** 2


def _domain(height: float, share_of_ones: float) -> Labelled:
    labels = (torch.arange(_ROWS) < round(_ROWS * share_of_ones)).long()
    centres = torch.stack([2.0 * labels - 1, torch.full((_ROWS,), height)], 1)
    return Labelled(centres + 0.12 * torch.randn(_ROWS, 2), labels)


def _network(linear: bool) -> Network:
    hidden = [HeLinear(2, 32), nn.ReLU(), HeLinear(32, 32), nn.ReLU(), HeLinear(32, 32), nn.ReLU()]
    # Unbounded, the encoding would run away from the discriminator instead of aligning.
    nonlinear = [*hidden, nn.Linear(32, 1), nn.Tanh()]
    return Network([nn.Linear(2, 1)] if linear else nonlinear, [nn.Linear(1, 2)])
