"""The one training loop: minimise an objective over stacks of networks."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from shiftbound._support.errors import Diverged, InputError
from shiftbound._support.hardware import resolve_precision
from shiftbound._support.progress import report_epoch
from shiftbound._support.seeds import derive_seed
from shiftbound.networks.products import fast_float32
from shiftbound.networks.randomness import seeded
from shiftbound.settings.schedule import Schedule
from shiftbound.training.optimisers import Optimiser, kept


class Trainable(Protocol):
    """Tensors with one leading entry per member. The engine replaces them as members stop."""

    state: dict[str, Tensor]
    parameter_names: list[str]


@dataclass(frozen=True)
class Batch:
    rows: tuple[Tensor, ...]
    """Indices into each of the samples."""
    members: Tensor
    """Which members are still training."""
    progress: float
    """From 0 at the first step towards 1 at the last."""


class Loss(NamedTuple):
    values: Tensor
    """One per member."""
    mistakes: Tensor | None = None
    """How many of the batch's rows each member got wrong. Without it, none stops early."""


Objective = Callable[[Batch], Loss]


@fast_float32()
def fit(
    parts: Sequence[Trainable],
    objective: Objective,
    sizes: Sequence[int],
    schedule: Schedule,
    seed: int,
    after_epoch: Callable[[int], None] | None = None,
) -> list[int]:
    """Train the parts in place, and return the epochs that each member ran.

    A member is one slice of all the parts. Members share their batches, and each stops by itself.
    An epoch is one pass over the first of the samples, whose sizes are `sizes`. The device is
    waited for once an epoch, never within one.
    """
    members = _Members(parts)
    if not members.parameters:
        raise InputError("The network has no parameter with requires_grad=True, so none to train.")
    device = members.active.device
    optimiser = Optimiser(members.parameters, schedule)
    bfloat16 = training_dtype(schedule, device) == torch.bfloat16
    autocast = torch.autocast(device.type, torch.bfloat16, bfloat16, cache_enabled=False)
    order = batch_order(sizes, schedule.batch_size, seed, device)
    with seeded(derive_seed(seed, "noise"), device), torch.enable_grad():
        for epoch, batches in zip(range(schedule.epochs), order, strict=False):
            rate = learning_rate(schedule, epoch)
            total, mistakes = torch.zeros(2, len(members.active), device=device)
            for step, rows in enumerate(batches):
                progress = (epoch + step / len(batches)) / schedule.epochs
                with autocast:
                    loss = objective(Batch(rows, members.active, progress))
                gradients = torch.autograd.grad(
                    loss.values.sum(), members.parameters, materialize_grads=True
                )
                optimiser.step(members.parameters, [*gradients], rate)
                total += loss.values.detach()
                mistakes += math.inf if loss.mistakes is None else loss.mistakes
            if not total.isfinite().all():
                raise Diverged(f"the loss was not finite in epoch {epoch + 1}")
            report_epoch(epoch + 1, schedule.epochs, float(total.mean()) / len(batches))
            if after_epoch:
                after_epoch(epoch + 1)
            going = (mistakes / sizes[0] >= schedule.stop_error) & (epoch + 1 < schedule.epochs)
            if not going.all():
                members.retire(going, epoch + 1)
                if not going.any():
                    break
                optimiser.keep(going)
    return members.finish()


def training_dtype(schedule: Schedule, device: torch.device) -> torch.dtype:
    dtype: torch.dtype = getattr(torch, resolve_precision(schedule.precision, device.type))
    return dtype


def learning_rate(schedule: Schedule, epoch: int) -> float:
    late = epoch >= max(1, math.floor(schedule.decay_after * schedule.epochs + 1e-9))
    return schedule.learning_rate * (schedule.decay_factor if late else 1)


def batch_order(
    sizes: Sequence[int], batch_size: int, seed: int, device: torch.device | None = None
) -> Iterator[list[tuple[Tensor, ...]]]:
    """Each epoch's batches. Later samples are cut or repeated to the length of the first."""
    generator = np.random.default_rng(derive_seed(seed, "order"))
    # A last batch of one row, which batch norm refuses, joins the one before.
    cuts = list(range(batch_size, sizes[0] - 1, batch_size))
    while True:
        orders = [
            np.concatenate([generator.permutation(size) for _ in range(-(-sizes[0] // size))])
            for size in sizes
        ]
        split = [torch.tensor(o[: sizes[0]], device=device).tensor_split(cuts) for o in orders]
        yield list(zip(*split, strict=True))


class _Members:
    """Keeps only the members that are still training in the parts, and the others aside."""

    def __init__(self, parts: Sequence[Trainable]) -> None:
        self._parts = parts
        for part in parts:
            part.state = {name: value.detach().clone() for name, value in part.state.items()}
        self._finished = [part.state for part in parts]
        example = next(iter(parts[0].state.values()))
        self.active = torch.arange(len(example), device=example.device)
        self._epochs = torch.zeros_like(self.active)
        self._track()

    def retire(self, going: Tensor, epochs: int) -> None:
        stopped = self.active[~going]
        self._epochs[stopped] = epochs
        for part, finished in zip(self._parts, self._finished, strict=True):
            for name, value in part.state.items():
                finished[name][stopped] = value.detach()[~going]
            part.state = {name: kept(value, going) for name, value in part.state.items()}
        self.active = self.active[going]
        self._track()

    def finish(self) -> list[int]:
        for part, finished in zip(self._parts, self._finished, strict=True):
            part.state = finished
            if not all(finished[name].isfinite().all() for name in part.parameter_names):
                raise Diverged("the weights were not finite after the last step")
        return self._epochs.tolist()

    def _track(self) -> None:
        for part in self._parts:
            part.state = {name: value.detach() for name, value in part.state.items()}
        self.parameters = [
            part.state[name].requires_grad_()
            for part in self._parts
            for name in part.parameter_names
        ]
