"""Objectives that are a weighted mean, over rows, of a loss on the networks' scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import Tensor

from shiftbound.networks.row_space import bind
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.training.engine import Batch, Loss, fit
from shiftbound.training.losses import cross_entropy, is_wrong
from shiftbound.training.samples import Labelled

RowLoss = Callable[[list[Tensor], Batch], tuple[Tensor, Tensor]]
"""From each stack's scores to the loss and the mistakes, both as (members, rows)."""


@dataclass(frozen=True)
class Trained:
    stacks: list[Stack]
    epochs: list[int]


def minimise(
    stacks: Sequence[Stack],
    row_loss: RowLoss,
    inputs: Tensor,
    weights: Tensor | None,
    schedule: Schedule,
    seed: int,
) -> Trained:
    """Train copies of the stacks together. `weights`, one per row, should average 1."""
    parts = [bind(stack, inputs, schedule) for stack in stacks]

    def objective(batch: Batch) -> Loss:
        (rows,) = batch.rows
        losses, mistakes = row_loss([part.scores(rows) for part in parts], batch)
        if weights is not None:
            losses, mistakes = losses * weights[rows], mistakes * weights[rows]
        return Loss(losses.mean(1), mistakes.sum(1))

    epochs = fit(parts, objective, [len(inputs)], schedule, seed)
    return Trained([part.stack() for part in parts], epochs)


def label_loss(labels: Tensor) -> RowLoss:
    """Cross-entropy to labels shaped (rows,), or (members, rows) to give each member its own."""

    def row_loss(scores: list[Tensor], batch: Batch) -> tuple[Tensor, Tensor]:
        wanted = of_batch(labels, batch)
        return cross_entropy(scores[0], wanted), is_wrong(scores[0], wanted)

    return row_loss


def of_batch(values: Tensor, batch: Batch) -> Tensor:
    """The batch's part of values shaped (rows,) or (members, rows)."""
    chosen = values.index_select(-1, batch.rows[0])
    return chosen if values.dim() == 1 else chosen.index_select(0, batch.members)


def train_classifier(
    start: Stack, source: Labelled, schedule: Schedule = Schedule(), seed: int = 0
) -> Stack:
    """Train a copy of `start` on the source by cross-entropy."""
    loss = label_loss(source.labels)
    return minimise([start], loss, source.inputs, None, schedule, seed).stacks[0]
