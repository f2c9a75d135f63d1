"""Objectives that are a weighted mean, over rows, of a loss on the networks' scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from shiftbound._support.together import in_company
from shiftbound.networks.dense_fits import DenseFits, architecture_of, suits_a_large_stack
from shiftbound.networks.linear_fits import LinearFits, is_small_linear, padded
from shiftbound.networks.row_space import BoundStack, bind
from shiftbound.networks.stack import Stack, interleaved
from shiftbound.settings.schedule import Schedule
from shiftbound.training.batches import Batch
from shiftbound.training.engine import Fit, Loss, fit_many, training_dtype
from shiftbound.training.losses import cross_entropy, is_wrong
from shiftbound.training.samples import Labelled


@dataclass(frozen=True)
class RowLoss:
    function: Callable[..., tuple[Tensor, Tensor]]
    """From each stack's scores and then each target, to the loss and the mistakes."""
    targets: Sequence[Tensor]
    """Shaped (rows,), or (members, rows) to give each member its own."""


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
    """Train copies of stacks of one architecture together. `weights`, by row, should average 1.

    Inside `run_together`, fits of the same shape share their steps where that is quicker.
    """
    # As one stack, in which the networks of a member are neighbours and so stop together.
    start, count = interleaved(*stacks), len(stacks)
    weights = torch.ones(len(inputs), device=inputs.device) if weights is None else weights
    by_row = [
        values.expand(len(stacks[0]), -1).repeat_interleave(count, 0)
        for values in (weights, *row_loss.targets)
    ]
    fit = Fit(len(start), seed)
    problem = _Problem(start, count, inputs, by_row, row_loss.function, schedule, fit)
    if is_small_linear(start, inputs) or suits_a_large_stack(start):
        kind = architecture_of(start), is_small_linear(start, inputs), inputs.shape
        trained = in_company(_solve, problem, (kind, row_loss.function, schedule))
    else:
        (trained,) = _solve([problem])
    fit.check()
    apart = [trained.members(range(first, len(trained), count)) for first in range(count)]
    return Trained(apart, fit.epochs[::count])


@dataclass(frozen=True)
class _Problem:
    start: Stack
    networks: int
    """How many neighbours in the stack share one loss."""
    inputs: Tensor
    by_row: list[Tensor]
    """The weights and then the targets, as (members, rows)."""
    row_loss: Callable[..., tuple[Tensor, Tensor]]
    schedule: Schedule
    fit: Fit


@dataclass
class _Constants:
    """The engine drops a member's entries from these too when it stops."""

    state: dict[str, Tensor]
    parameter_names: list[str] = field(default_factory=list)


def _solve(problems: Sequence[_Problem]) -> list[Stack]:
    first, bound = problems[0], _bind(problems)
    count, columns = first.networks, zip(*(problem.by_row for problem in problems), strict=True)
    by_row = _Constants({str(index): torch.cat(column) for index, column in enumerate(columns)})

    def objective(batch: Batch) -> Loss:
        (rows,) = batch.rows
        weights, *targets = (batch.of(values)[::count] for values in by_row.state.values())
        divisor = count * rows.shape[-1]
        if isinstance(bound, LinearFits):  # the added rows weigh nothing
            rows = padded(rows).expand(len(batch.members), -1)
            weights, *targets = map(padded, (weights, *targets))
        scores = [bound.scores(rows, batch.shares)]
        if count > 1:
            scores = [part.mT for part in scores[0].mT.unflatten(0, (-1, count)).unbind(1)]
        losses, mistakes = first.row_loss(*scores, *targets)
        totals = [(losses * (weights / divisor)).sum(1), (mistakes * weights).sum(1)]
        if count > 1:
            totals = [total[:, None].expand(-1, count).flatten() for total in totals]
        return Loss(*totals)

    fits = [problem.fit for problem in problems]
    sizes = [len(first.inputs)]
    fit_many([bound, by_row], objective, sizes, first.schedule, fits, bound.after_epoch)
    return bound.stack().split([fit.members for fit in fits])


def _bind(problems: Sequence[_Problem]) -> LinearFits | DenseFits | BoundStack:
    stacks, inputs = [each.start for each in problems], [each.inputs for each in problems]
    schedule = problems[0].schedule
    if is_small_linear(stacks[0], inputs[0]):
        return LinearFits(stacks, inputs, schedule)
    if suits_a_large_stack(stacks[0]):
        return DenseFits(stacks, inputs)
    return bind(stacks[0], inputs[0], schedule, training_dtype(schedule, inputs[0].device))


def label_loss(labels: Tensor) -> RowLoss:
    """Cross-entropy to these labels."""
    return RowLoss(_to_labels, [labels])


def _to_labels(scores: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    return cross_entropy(scores, labels), is_wrong(scores, labels)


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
