"""Several fits of small linear models as one stack, each on rows of its own.

Such a step is mostly Python's overhead, which the fits share. A fit's result is the same to the
last bit in any company: it has its own matrix multiplications, and each tensor that the fits share
is padded, since torch rounds differently in the ragged end of a vectorised loop.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from shiftbound.networks.products import gram
from shiftbound.networks.randomness import Share
from shiftbound.networks.row_space import row_space_pays
from shiftbound.networks.stack import Stack, flattens_rows, is_linear, joined
from shiftbound.settings.schedule import Schedule

_LONGEST_VECTOR = 32
_MOST_OUTPUTS = 128
"""Of all a fit's members. With more, the multiplications outweigh the overhead."""


def is_small_linear(stack: Stack, inputs: Tensor) -> bool:
    *before, (prefix, last) = stack.layers
    on_rows = all(flattens_rows(module) for _, module in before) and (before or inputs.dim() == 2)
    if not (on_rows and is_linear(last) and len(stack.parameter_names) == len(stack.state) == 2):
        return False
    return stack.state[prefix + "bias"].numel() <= _MOST_OUTPUTS


def padded(values: Tensor) -> Tensor:
    """With zeros after the last axis, up to a whole number of vectors."""
    return F.pad(values, (0, -values.shape[-1] % _LONGEST_VECTOR))


class LinearFits:
    """The samples have one shape. They are multiplied in float32, and in row space if that pays."""

    def __init__(
        self, stacks: Sequence[Stack], inputs: Sequence[Tensor], schedule: Schedule
    ) -> None:
        self._stack, self._counts = joined(stacks), [*map(len, stacks)]
        self._inputs = self._matrices = [rows.flatten(1).float() for rows in inputs]
        self._names = [self._stack.layers[-1][0] + name for name in ("weight", "bias")]
        weight, bias = (self._stack.state[name] for name in self._names)
        self._in_row_space = row_space_pays(self._inputs[0], schedule)
        self.state = {"bias": padded(bias)}
        if self._in_row_space:
            self._matrices = [*map(gram, self._inputs)]
            self.state["start"] = self._times_each(weight, [rows.T for rows in self._inputs])
            weight = torch.zeros_like(self.state["start"])
        self._shape = weight.shape[1:]
        self.state["weight"] = padded(weight.flatten(1))
        self.parameter_names = ["weight", "bias"]

    def scores(self, rows: Tensor, shares: Sequence[Share]) -> Tensor:
        """`rows` are `padded`, and shaped (members, rows)."""
        state, matrices = self.state, [(self._matrices[s.fit], s.members) for s in shares]
        with torch.autocast(rows.device.type, enabled=False):
            scores: Tensor = _Scores.apply(
                state["weight"], state["bias"], state.get("start"), rows, matrices, self._shape
            )
        return scores.mT

    def after_epoch(self, epoch: int) -> None:
        pass

    def stack(self) -> Stack:
        weight = _unpadded(self.state["weight"], self._shape)
        if self._in_row_space:
            weight = self._stack.state[self._names[0]] + self._times_each(weight, self._inputs)
        bias = self.state["bias"][:, : self._shape[0]]
        return self._stack.with_state(dict(zip(self._names, (weight, bias), strict=True)))

    def _times_each(self, values: Tensor, matrices: Sequence[Tensor]) -> Tensor:
        return _times(values, [*zip(matrices, self._counts, strict=True)])


def _unpadded(weight: Tensor, shape: torch.Size) -> Tensor:
    return weight[:, : shape.numel()].view(-1, *shape)


def _times(values: Tensor, matrices: Sequence[tuple[Tensor, int]]) -> Tensor:
    """(members, classes, inputs) times a matrix for each run of that many members."""
    parts = values.flatten(0, 1).split([count * values.shape[1] for _, count in matrices])
    # The copy is aligned in memory, which can decide how a BLAS adds up.
    products = [part.clone() @ matrix for part, (matrix, _) in zip(parts, matrices, strict=True)]
    return torch.cat(products).view(*values.shape[:2], -1)


class _Scores(torch.autograd.Function):
    """As (members, classes, rows). `start` is None but in row space, which `row_space` explains."""

    @staticmethod
    def forward(context: Any, *given: Any) -> Tensor:
        weight, bias, start, rows, matrices, shape = given
        context.sizes, context.batches, context.index = (weight.shape, bias.shape, shape), [], None
        weights, first, products = _unpadded(weight, shape).flatten(0, 1), 0, []
        for matrix, count in matrices:  # one at a time, while its batch is in the cache
            batch = matrix.index_select(0, rows[first])
            own = weights[first * shape[0] : (first + count) * shape[0]].clone()
            products.append(F.linear(own, batch))
            first += count
            if start is None:
                context.batches.append((batch, count))
        scores = torch.cat(products).view(len(rows), shape[0], -1).add_(bias[:, : shape[0], None])
        if start is not None:
            context.index = rows[:, None].expand_as(scores)
            scores += start.gather(2, context.index)
        return scores

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        of_scores, (weight_size, bias_size, shape) = gradients[0].contiguous(), context.sizes
        of_weight, of_bias = of_scores.new_zeros(weight_size), of_scores.new_zeros(bias_size)
        of_bias[:, : shape[0]] = of_scores.sum(2)
        if context.index is None:
            _unpadded(of_weight, shape).copy_(_times(of_scores, context.batches))
        else:
            _unpadded(of_weight, shape).scatter_add_(2, context.index, of_scores)
        return of_weight, of_bias, None, None, None, None
