"""Stacks tied to their training rows, with a cheaper first layer when those are few.

Under SGD with momentum, the first layer's weights only ever move along the training rows:
W = W0 + A'X. So the layer's output on a batch is X_b W0' + (X_b X') A, where the first term and
the Gram matrix are computed once, and the step for A is the output's gradient with no product at
all. The iterates are those of ordinary SGD, at n / 2d of the first layer's cost.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from shiftbound.networks.products import gram
from shiftbound.networks.randomness import Share
from shiftbound.networks.stack import Stack, flattens_rows, is_linear
from shiftbound.settings.schedule import Schedule

_MAX_ROWS, _ROWS_PER_INPUT = 8192, 1.5
_EPOCHS_BETWEEN_FOLDS = 20


class BoundStack:
    """Gives the scores of its training rows by their index."""

    def __init__(self, stack: Stack, inputs: Tensor) -> None:
        self._stack, self._inputs, self.state = stack, inputs, dict(stack.state)
        self.parameter_names = stack.parameter_names

    def scores(self, rows: Tensor, shares: Sequence[Share]) -> Tensor:
        batch = self._inputs.index_select(0, rows)
        return self._stack.with_state(self.state).run(batch[None], training=True)

    def after_epoch(self, epoch: int) -> None:
        pass

    def stack(self) -> Stack:
        return self._stack.with_state({name: value.detach() for name, value in self.state.items()})


class RowSpaceStack(BoundStack):
    """`inputs` are in the precision of the products."""

    def __init__(self, stack: Stack, inputs: Tensor) -> None:
        super().__init__(stack, inputs)
        self._gram, self._first = gram(inputs), _first_layer(stack)
        self._weight, self._bias = (stack.layers[self._first][0] + n for n in ("weight", "bias"))
        self.state["/start"] = self._start()
        for name in ("/steps", "/gradient"):
            self.state[name] = torch.zeros_like(self.state["/start"], dtype=torch.float32)
        self.parameter_names = [name for name in stack.parameter_names if name != self._weight]
        self.parameter_names.append("/steps")

    def scores(self, rows: Tensor, shares: Sequence[Share]) -> Tensor:
        tensors = (self.state[name] for name in ("/steps", self._bias, "/start", "/gradient"))
        outputs: Tensor = _FirstLayer.apply(*tensors, self._gram, rows)
        if self._first + 1 == len(self._stack.layers):  # scores, which have their rows last
            return outputs.mT.to(torch.float32, memory_format=torch.contiguous_format, copy=True).mT
        return self._stack.with_state(self.state).run(outputs, True, self._first + 1)

    @torch.no_grad()
    def after_epoch(self, epoch: int) -> None:
        """Rounding errors grow with A, so in bfloat16 it is moved into W0 now and then."""
        if self._gram.dtype == torch.bfloat16 and epoch % _EPOCHS_BETWEEN_FOLDS == 0:
            self._fold()
            self.state["/start"] = self._start()

    def stack(self) -> Stack:
        self._fold()
        return self._stack.with_state({name: self.state[name] for name in self._stack.state})

    def _start(self) -> Tensor:
        """Shaped (members, rows, width) but stored row by row, as A and its gradient are."""
        weight = self.state[self._weight].to(self._inputs.dtype)
        outputs: Tensor = self._inputs @ weight.flatten(0, 1).T
        return outputs.view(-1, *weight.shape[:2]).transpose(0, 1)

    def _fold(self) -> None:
        steps, weight = self.state["/steps"], self.state[self._weight]
        weight += (_by_row(steps).to(self._inputs.dtype).T @ self._inputs).view_as(weight)
        steps.zero_()


def bind(stack: Stack, inputs: Tensor, schedule: Schedule, dtype: torch.dtype) -> BoundStack:
    """A trainable copy of `stack`, in row space where that is exact and cheaper."""
    first = _first_layer(stack)
    linear = [is_linear(module) for _, module in stack.layers[first : first + 2]]
    if linear[:1] != [True] or (inputs.dim() > 2 and not first):
        return BoundStack(stack, inputs)
    inputs = inputs.flatten(1).to(dtype)
    # Two adjacent linear layers already run as one narrow product, which is harder to beat.
    rows_per_input = 0.3 if linear == [True, True] else _ROWS_PER_INPUT
    names = {stack.layers[first][0] + name for name in ("weight", "bias")}
    trains_alone = names <= {*stack.parameter_names} - {*stack.tied.values()}
    if trains_alone and row_space_pays(inputs, schedule, rows_per_input):
        return RowSpaceStack(stack, inputs)
    return BoundStack(stack, inputs)


def row_space_pays(
    inputs: Tensor, schedule: Schedule, rows_per_input: float = _ROWS_PER_INPUT
) -> bool:
    plain_sgd = schedule.optimiser == "sgd" and schedule.weight_decay == 0
    return plain_sgd and len(inputs) <= min(rows_per_input * inputs.shape[1], _MAX_ROWS)


def _first_layer(stack: Stack) -> int:
    return int(flattens_rows(stack.layers[0][1]))


def _by_row(values: Tensor) -> Tensor:
    """(members, rows, width) as (rows, members x width)."""
    return values.transpose(0, 1).flatten(1)


class _FirstLayer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, *tensors: Tensor) -> Tensor:
        steps, bias, start, context.buffer, gram, context.rows = tensors
        outputs = _by_row(start).index_select(0, context.rows).add_(bias.to(gram.dtype).flatten())
        outputs.addmm_(gram.index_select(0, context.rows), _by_row(steps).to(gram.dtype))
        return outputs.view(-1, *bias.shape).transpose(0, 1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        """Not the gradient in A, but the step in A that equals the gradient step in W."""
        gradient = _by_row(gradients[0]).float().contiguous()
        _by_row(context.buffer.zero_()).index_add_(0, context.rows, gradient)
        return context.buffer, gradient.sum(0).view(len(context.buffer), -1), None, None, None, None
