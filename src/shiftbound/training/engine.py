"""The one training loop: minimise an objective over stacks of networks."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from shiftbound._support.errors import Diverged, InputError
from shiftbound._support.hardware import resolve_precision
from shiftbound._support.progress import report_epoch
from shiftbound._support.seeds import derive_seed
from shiftbound.networks.randomness import Share, seeded
from shiftbound.settings.schedule import Schedule
from shiftbound.training.batches import Batch, cut_into_batches, epoch_orders
from shiftbound.training.optimisers import Optimiser, kept


class Trainable(Protocol):
    """Tensors with one leading entry per member. The engine replaces them as members stop."""

    state: dict[str, Tensor]
    parameter_names: list[str]


class Loss(NamedTuple):
    values: Tensor
    """One per member."""
    mistakes: Tensor | None = None
    """How many of the batch's rows each member got wrong. Without it, none stops early."""


Objective = Callable[[Batch], Loss]


@dataclass
class Fit:
    """Neighbouring members of a stack, which share their batches and their random stream."""

    members: int
    seed: int
    epochs: list[int] = field(default_factory=list)
    """Those that each member ran."""
    failure: str = ""
    context: Context = field(default_factory=copy_context)
    """Of whoever asked for the fit, and follows its progress."""

    def check(self) -> None:
        if self.failure:
            raise Diverged(self.failure)


def fit(
    parts: Sequence[Trainable],
    objective: Objective,
    sizes: Sequence[int],
    schedule: Schedule,
    seed: int,
    after_epoch: Callable[[int], None] | None = None,
) -> None:
    """`fit_many` for a single fit, which raises `Diverged` if it fails."""
    only = Fit(len(next(iter(parts[0].state.values()))), seed)
    fit_many(parts, objective, sizes, schedule, [only], after_epoch)
    only.check()


def fit_many(
    parts: Sequence[Trainable],
    objective: Objective,
    sizes: Sequence[int],
    schedule: Schedule,
    fits: Sequence[Fit],
    after_epoch: Callable[[int], None] | None = None,
) -> None:
    """Train the parts in place, and note the outcome in each of the `fits`.

    A member is one slice of all the parts, and stops by itself. A fit that diverges stops no other.
    An epoch is one pass over the first of the samples, whose sizes are `sizes`. The device is
    waited for once an epoch, never within one.
    """
    members = _Members(parts, fits)
    if not members.parameters:
        raise InputError("The network has no parameter with requires_grad=True, so none to train.")
    device = members.active.device
    optimiser = Optimiser(members.parameters, schedule)
    bfloat16 = training_dtype(schedule, device) == torch.bfloat16
    autocast = torch.autocast(device.type, torch.bfloat16, bfloat16, cache_enabled=False)
    orders = [epoch_orders(sizes, each.seed) for each in fits]
    with seeded(derive_seed(fits[0].seed, "noise"), device), torch.enable_grad():
        for epoch in range(schedule.epochs):
            rate, shares = learning_rate(schedule, epoch), members.shares
            batches = cut_into_batches(
                [next(orders[share.fit]) for share in shares],
                [share.members for share in shares],
                schedule.batch_size,
                device,
            )
            total, mistakes = totals = torch.zeros(2, len(members.active), device=device)
            for step, rows in enumerate(batches):
                progress = (epoch + step / len(batches)) / schedule.epochs
                with autocast:
                    loss = objective(Batch(rows, members.active, progress, shares))
                gradients = torch.autograd.grad(
                    loss.values.sum(), members.parameters, materialize_grads=True
                )
                optimiser.step(members.parameters, [*gradients], rate)
                total += loss.values.detach()
                mistakes += math.inf if loss.mistakes is None else loss.mistakes
            losses, wrong = totals.tolist()
            members.report([value / len(batches) for value in losses], epoch + 1, schedule.epochs)
            if after_epoch and not any(each.failure for each in fits):
                after_epoch(epoch + 1)
            going = [
                count / sizes[0] >= schedule.stop_error
                and epoch + 1 < schedule.epochs
                and not fits[owner].failure
                for owner, count in zip(members.owners, wrong, strict=True)
            ]
            if not all(going):
                mask = members.retire(going, epoch + 1)
                if not any(going):
                    break
                optimiser.keep(mask)
    members.finish()


def training_dtype(schedule: Schedule, device: torch.device) -> torch.dtype:
    dtype: torch.dtype = getattr(torch, resolve_precision(schedule.precision, device.type))
    return dtype


def learning_rate(schedule: Schedule, epoch: int) -> float:
    late = epoch >= max(1, math.floor(schedule.decay_after * schedule.epochs + 1e-9))
    return schedule.learning_rate * (schedule.decay_factor if late else 1)


class _Members:
    """Keeps only the members that are still training in the parts, and the others aside."""

    def __init__(self, parts: Sequence[Trainable], fits: Sequence[Fit]) -> None:
        self._parts, self._fits = parts, fits
        for part in parts:
            part.state = {name: value.detach().clone() for name, value in part.state.items()}
        self._finished = [part.state for part in parts]
        device = next(iter(parts[0].state.values())).device
        self._generators = [
            torch.Generator(device).manual_seed(derive_seed(each.seed, "noise")) for each in fits
        ]
        self.owners = [index for index, each in enumerate(fits) for _ in range(each.members)]
        """The fit of each active member."""
        self.active = torch.arange(len(self.owners), device=device)
        self._epochs = torch.zeros_like(self.active)
        self._track()

    def report(self, losses: Sequence[float], epoch: int, epochs: int) -> None:
        """`losses` are the active members' means over the epoch."""
        remaining = iter(losses)
        for share in self.shares:
            each = self._fits[share.fit]
            loss = sum(next(remaining) for _ in range(share.members)) / share.members
            if math.isfinite(loss):
                each.context.run(report_epoch, epoch, epochs, loss)
            else:
                each.failure = f"the loss was not finite in epoch {epoch}"

    def retire(self, going: Sequence[bool], epochs: int) -> Tensor:
        """Returns `going` as a mask."""
        mask = torch.tensor(going, device=self.active.device)
        stopped = self.active[~mask]
        self._epochs[stopped] = epochs
        for part, finished in zip(self._parts, self._finished, strict=True):
            for name, value in part.state.items():
                finished[name][stopped] = value.detach()[~mask]
            part.state = {name: kept(value, mask) for name, value in part.state.items()}
        self.active = self.active[mask]
        self.owners = [owner for owner, goes in zip(self.owners, going, strict=True) if goes]
        self._track()
        return mask

    def finish(self) -> None:
        finite = torch.ones_like(self._epochs, dtype=torch.bool)
        for part, finished in zip(self._parts, self._finished, strict=True):
            part.state = finished
            for name in part.parameter_names:
                finite &= finished[name].isfinite().reshape(len(finite), -1).all(1)
        counts = [each.members for each in self._fits]
        outcomes = self._epochs.split(counts), finite.split(counts)
        for each, epochs, are_finite in zip(self._fits, *outcomes, strict=True):
            each.epochs = epochs.tolist()
            if not each.failure and not are_finite.all():
                each.failure = "the weights were not finite after the last step"

    def _track(self) -> None:
        for part in self._parts:
            part.state = {name: value.detach() for name, value in part.state.items()}
        self.parameters = [
            part.state[name].requires_grad_()
            for part in self._parts
            for name in part.parameter_names
        ]
        self.shares = [
            Share(owner, count, self._generators[owner])
            for owner, count in Counter(self.owners).items()
        ]
