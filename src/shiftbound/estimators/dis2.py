"""Disagreement discrepancy (Rosenfeld and Garg 2023)."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from shiftbound.estimators.calibration import log_probabilities
from shiftbound.estimators.evidence import Evidence, Finding, Outputs
from shiftbound.measures.risk import predict
from shiftbound.networks.dense import linear
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.training.losses import cross_entropy, is_wrong
from shiftbound.training.samples import Pooled
from shiftbound.training.supervised import RowLoss, minimise

_CRITICS, _TRAINING_ROWS = 30, 5000
_SCHEDULE = Schedule(
    optimiser="adam",
    epochs=50,
    batch_size=256,
    learning_rate=3e-3,
    weight_decay=5e-4,
    decay_after=1,
    stop_error=0,
    precision="float32",
)


def disagreement_discrepancy(evidence: Evidence, delta: float, seed: int) -> Finding:
    """Linear critics on the logits learn to agree on half the source and disagree on half the
    target. The other halves score them. `error` leaves out the sampling term that `upper` adds.
    """
    sides, classes = (evidence.on_source, evidence.on_target), evidence.shift.source.classes
    cuts = [min(len(side.decisions) // 2, _TRAINING_ROWS) for side in sides]
    seen, seen_decisions = _pool(sides, [slice(cut) for cut in cuts])
    unseen, unseen_decisions = _pool(sides, [slice(cut, None) for cut in cuts])
    row_loss = RowLoss(_critic_loss, [seen_decisions, seen.in_target])
    with seeded(seed):
        start = Stack.of(linear((classes,), classes)).reinitialised(_CRITICS, seed)
    (critics,) = minimise([start], row_loss, seen.inputs, seen.weights, _SCHEDULE, seed).stacks
    discrepancy = max(
        0.0, float(unseen.gap(predict(critics, unseen.inputs) != unseen_decisions).max())
    )
    error = float(evidence.wrong_on_source[cuts[0] :].mean()) + discrepancy
    m = int(unseen.in_target.sum())
    n = len(unseen.in_target) - m
    assumption = (
        "The bound is proved for i.i.d. rows and one critic, if that critic's disagreement gap "
        "reaches that of the true labels. This cannot be checked without labels, and often fails "
        "for models adapted to the target."
    )
    return Finding(
        error, assumption, error + math.sqrt((n + 4 * m) * math.log(1 / delta) / (2 * n * m))
    )


def _critic_loss(scores: Tensor, decisions: Tensor, in_target: Tensor) -> tuple[Tensor, Tensor]:
    of_decision = scores.gather(2, decisions.unsqueeze(2)).squeeze(2)
    lead = of_decision - (scores.sum(2) - of_decision) / (scores.shape[2] - 1)
    losses = torch.where(in_target, F.softplus(lead), cross_entropy(scores, decisions))
    return losses, is_wrong(scores, decisions) != in_target


def _pool(sides: tuple[Outputs, Outputs], rows: list[slice]) -> tuple[Pooled, Tensor]:
    parts = [
        Outputs(side.probabilities[r], side.decisions[r])
        for side, r in zip(sides, rows, strict=True)
    ]
    logits = [torch.tensor(log_probabilities(part.probabilities)).float() for part in parts]
    pooled = Pooled.of(*(values - values.mean(1, keepdim=True) for values in logits))
    return pooled, torch.cat([torch.tensor(part.decisions) for part in parts])
