"""Objectives that are a weighted mean, over rows, of a loss on the networks' scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from shiftbound.networks.products import fast_float32
from shiftbound.networks.row_space import bind
from shiftbound.networks.stack import Stack, interleaved
from shiftbound.settings.schedule import Schedule
from shiftbound.training.engine import Batch, Loss, fit, training_dtype
from shiftbound.training.losses import cross_entropy, is_wrong
from shiftbound.training.samples import Labelled

RowLoss = Callable[[list[Tensor], Batch], tuple[Tensor, Tensor]]
"""From each stack's scores to the loss and the mistakes, both as (members, rows)."""


@dataclass(frozen=True)
class Trained:
    stacks: list[Stack]
    epochs: list[int]


@fast_float32()
def minimise(
    stacks: Sequence[Stack],
    row_loss: RowLoss,
    inputs: Tensor,
    weights: Tensor | None,
    schedule: Schedule,
    seed: int,
) -> Trained:
    """Train copies of stacks of one architecture together. `weights`, by row, should average 1."""
    count = len(stacks)
    # As one stack, in which the networks of a member are neighbours and so stop together.
    bound = bind(interleaved(*stacks), inputs, schedule, training_dtype(schedule, inputs.device))
    weights = torch.ones(len(inputs), device=inputs.device) if weights is None else weights

    def objective(batch: Batch) -> Loss:
        (rows,) = batch.rows
        scores, chosen = bound.scores(rows), weights.index_select(0, rows)
        if count == 1:
            losses, mistakes = row_loss([scores], batch)
        else:
            apart = [part.mT for part in scores.mT.unflatten(0, (-1, count)).unbind(1)]
            found = row_loss(apart, replace(batch, members=batch.members[::count] // count))
            losses, mistakes = (v[:, None].expand(-1, count, -1).flatten(0, 1) for v in found)
        return Loss((losses * (chosen / (count * len(rows)))).sum(1), (mistakes * chosen).sum(1))

    epochs = fit([bound], objective, [len(inputs)], schedule, seed, bound.after_epoch)
    trained = bound.stack()
    if count == 1:
        return Trained([trained], epochs)
    apart = [trained.members(range(first, len(trained), count)) for first in range(count)]
    return Trained(apart, epochs[::count])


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
    """Train a copy of `start` on the source by cross-entropy.

    Parameters
    ----------
    start : Stack
        The initial weights. They are not changed.
    source : Labelled
        The rows to learn from.
    schedule : Schedule
        The optimiser, and how long it runs.
    seed : int, default 0
        Of every random choice in training.

    Returns
    -------
    Stack
        The trained networks.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source = sb.Labelled(X, (X[:, 0] > 0).long())
    >>> start = sb.Stack.of(torch.nn.Linear(1, 2))
    >>> sb.risk(sb.train_classifier(start, source), source)
    0.0
    """
    loss = label_loss(source.labels)
    return minimise([start], loss, source.inputs, None, schedule, seed).stacks[0]
