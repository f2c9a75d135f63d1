"""Count, on the CPU, the operations that a GPU would have to launch."""

from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from torch.utils._python_dispatch import TorchDispatchMode

import shiftbound as sb
from shiftbound._support.together import run_together
from shiftbound.measures.critics import margin_pairs, second_best_critics
from shiftbound.training.batches import Batch
from shiftbound.training.samples import Pooled

_ROWS, _WIDTH = 8, 64


def _critics(train: Callable[..., object]) -> Callable[..., object]:
    return lambda model, rows, schedule: train(model, Pooled.of(*rows.inputs.chunk(2)), schedule, 0)


FITS = {
    "classifier": sb.train_classifier,
    "posterior": lambda model, rows, schedule: sb.train_posterior(model, rows, schedule=schedule),
    "dependent critics": _critics(second_best_critics),
    "independent critics": _critics(margin_pairs),
}


class _Counter(TorchDispatchMode):
    """Views and allocations launch nothing."""

    operations = 0

    def __torch_dispatch__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.operations += not function.is_view and "empty" not in function.__name__
        return function(*args, **kwargs or {})


def operations_per_member_and_step(kind: str, architecture: Any, fits: int) -> float:
    """Between the starts of the second and the third step."""
    rows = sb.Labelled(torch.randn(_ROWS, _WIDTH), torch.arange(_ROWS) % 3)
    schedule = sb.Schedule(epochs=1, batch_size=2, precision="float32")
    call = partial(FITS[kind], sb.Stack.of(architecture((_WIDTH,), 3)), rows, schedule)
    counter, at_each_step, members = _Counter(), [], []

    def noted(*fields: Any) -> Batch:
        at_each_step.append(counter.operations)
        members.append(len((batch := Batch(*fields)).members))
        return batch

    with (
        patch("shiftbound.networks.dense_fits.is_launch_bound", return_value=True),
        patch("shiftbound.training.engine.Batch", noted),
        counter,
    ):
        [*run_together(dict.fromkeys(range(fits), call))]
    return (at_each_step[2] - at_each_step[1]) / members[1]
