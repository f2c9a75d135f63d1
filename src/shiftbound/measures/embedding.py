"""The terms of Theorem 6 of Chuang et al. that depend on the class of encoders."""

from dataclasses import dataclass

import torch
from torch import Tensor

from shiftbound._support.seeds import derive_seed
from shiftbound.measures.divergence import Disagreement, attained_gap
from shiftbound.measures.risk import predict
from shiftbound.networks.stack import Stack
from shiftbound.settings.proxy import InvariantSchedule
from shiftbound.settings.schedule import Schedule
from shiftbound.training.batches import Batch
from shiftbound.training.engine import Loss, fit
from shiftbound.training.losses import agreement_loss, cross_entropy
from shiftbound.training.samples import Labelled, Pooled, Unlabelled


@dataclass(frozen=True)
class _Composite:
    encoder: Stack
    predictor: Stack

    def run(self, inputs: Tensor, training: bool) -> Tensor:
        return self.predictor.run(self.encoder.run(inputs[None], training), training)

    @torch.no_grad()
    def predict(self, inputs: Tensor) -> Tensor:
        return torch.cat([self.run(rows, False).argmax(2) for rows in inputs.split(1000)], 1)


def embedding_complexity(
    like: Stack,
    source: Unlabelled,
    target: Unlabelled,
    schedule: Schedule = InvariantSchedule(),
    seed: int = 0,
) -> float:
    """The largest gap in how often f(g(x)) and f(g'(x)) disagree, from below, on held-out rows."""

    def train(pooled: Pooled) -> Disagreement:
        predictor = like.part("predictor").reinitialised(2, seed)
        encoders = [like.part("encoder").reinitialised(2, derive_seed(seed, i)) for i in (0, 1)]
        first, second = (_Composite(encoder, predictor) for encoder in encoders)

        def objective(batch: Batch) -> Loss:
            inputs, weights = pooled.inputs[batch.rows[0]], pooled.weights[batch.rows[0]]
            wanted = batch.of(pooled.directions)
            losses = agreement_loss(first.run(inputs, True), second.run(inputs, True), wanted)
            return Loss((losses * weights).mean(1))

        fit([predictor, *encoders], objective, [len(pooled.inputs)], schedule, seed)
        return lambda inputs: (first.predict(inputs) != second.predict(inputs))[None, :, None]

    return attained_gap(train, source, target, held_out=True, seed=seed)[0]


@dataclass(frozen=True)
class JointRisk:
    """The labelled term of Theorem 6, and the gaps that its networks f' and g' attain.

    With the other two terms raised to those gaps, the triangle inequality gives the theorem on the
    held-out rows, however far the critics fell short.
    """

    value: float
    latent_gap: float
    """Between target and source, in how often f(g(x)) and f'(g(x)) disagree."""
    embedding_gap: float
    """The same for f'(g(x)) and f'(g'(x))."""


def joint_risk(
    model: Stack,
    training: tuple[Labelled, Labelled],
    held_out: tuple[Labelled, Labelled],
    schedule: Schedule = InvariantSchedule(),
    seed: int = 0,
) -> JointRisk:
    """2 R_S(f' g) + R_S(f' g') + R_T(f' g') on held-out rows, for the model's own encoder g.

    f' and g' start at the model and train on both domains' labels. Each pair is (source, target).
    """
    source, target = training
    encoder, predictor = (model.part(name).members([0]) for name in ("encoder", "predictor"))
    free, fixed = _Composite(encoder, predictor), _Composite(model.part("encoder"), predictor)

    def objective(batch: Batch) -> Loss:
        terms = [
            (2, fixed, source, batch.rows[0]),
            (1, free, source, batch.rows[0]),
            (1, free, target, batch.rows[1]),
        ]
        losses = [
            weight * cross_entropy(network.run(side.inputs[rows], False), side.labels[rows]).mean(1)
            for weight, network, side, rows in terms
        ]
        return Loss(torch.stack(losses).sum(0))

    fit([encoder, predictor], objective, [len(source), len(target)], schedule, seed)

    pooled = Pooled.of(held_out[0].inputs, held_out[1].inputs)
    labels, in_source = torch.cat([side.labels for side in held_out]), ~pooled.in_target
    own = predict(model, pooled.inputs)[0]
    with_fixed, with_free = (network.predict(pooled.inputs)[0] for network in (fixed, free))

    def error(predicted: Tensor, rows: Tensor) -> float:
        return float((predicted != labels)[rows].double().mean())

    return JointRisk(
        2 * error(with_fixed, in_source)
        + error(with_free, in_source)
        + error(with_free, ~in_source),
        float(pooled.gap(own != with_fixed).abs()),
        float(pooled.gap(with_fixed != with_free).abs()),
    )
