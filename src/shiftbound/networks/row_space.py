"""A stack tied to its training rows, with a cheaper first layer when they are few.

Under SGD with momentum, the first layer's weights only ever move along the training rows:
W = W0 + A X. So the layer's output on a batch is W0 X_b' + A (X X_b'), where the first term and
the Gram matrix are computed once, and the step for A is the output's gradient with no product at
all. The iterates are those of ordinary SGD, at n / 2d of the first layer's cost.
"""

from typing import Any

import torch
from torch import Tensor, nn

from shiftbound.networks.stack import Stack, is_linear
from shiftbound.settings.schedule import Schedule

_MAX_ROWS = 8192


class BoundStack:
    """Gives the scores of its training rows by their index."""

    def __init__(self, stack: Stack, inputs: Tensor) -> None:
        self._stack, self._inputs = stack, inputs
        self.state = {name: value.clone() for name, value in stack.state.items()}
        self.parameter_names = stack.parameter_names

    def scores(self, rows: Tensor) -> Tensor:
        batch = self._inputs.index_select(0, rows)
        return self._stack.with_state(self.state).run(batch[None], training=True)

    def stack(self) -> Stack:
        return self._stack.with_state({name: value.detach() for name, value in self.state.items()})


class RowSpaceStack(BoundStack):
    def __init__(self, stack: Stack, inputs: Tensor, first: int) -> None:
        super().__init__(stack, inputs.flatten(1))
        self._first, self._prefix = first, stack.layers[first][0]
        self._gram = self._inputs @ self._inputs.T
        weight = self._prefix + "weight"
        self.state["/start"] = (self.state[weight] @ self._inputs.T).contiguous()
        self.state["/steps"] = torch.zeros_like(self.state["/start"])
        self.parameter_names = [name for name in stack.parameter_names if name != weight]
        self.parameter_names.append("/steps")

    def scores(self, rows: Tensor) -> Tensor:
        with torch.autocast(rows.device.type, enabled=False):  # the Gram matrix needs float32
            outputs = _FirstLayer.apply(
                self.state["/steps"], self.state["/start"], self._gram, rows
            )
        outputs = outputs + self.state[self._prefix + "bias"].unsqueeze(2)
        return self._stack.with_state(self.state).run(outputs.mT, True, self._first + 1)

    def stack(self) -> Stack:
        stack = super().stack()
        weight = self._prefix + "weight"
        stack.state[weight] = stack.state[weight] + stack.state.pop("/steps") @ self._inputs
        del stack.state["/start"]
        return stack


def bind(stack: Stack, inputs: Tensor, schedule: Schedule) -> BoundStack:
    """A trainable copy of `stack`, in row space where that is exact and cheaper."""
    first = int(type(stack.layers[0][1]) is nn.Flatten)
    linear = [is_linear(module) for _, module in stack.layers[first : first + 2]]
    dense = linear in ([True], [True, False]) and stack.layers[first][0] + "bias" in stack.state
    plain_sgd = schedule.optimiser == "sgd" and schedule.weight_decay == 0
    few_rows = len(inputs) <= min(1.5 * inputs[0].numel(), _MAX_ROWS)
    if dense and plain_sgd and few_rows:
        return RowSpaceStack(stack, inputs, first)
    return BoundStack(stack, inputs)


class _FirstLayer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, steps: Tensor, start: Tensor, gram: Tensor, rows: Tensor) -> Tensor:
        context.rows, context.shape = rows, steps.shape
        outputs = start.flatten(0, 1).index_select(1, rows)
        outputs.addmm_(steps.flatten(0, 1), gram.index_select(0, rows).T)
        return outputs.view(*steps.shape[:2], -1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        """Not the gradient in A, but the step in A that equals the gradient step in W."""
        (gradient,) = gradients
        index = context.rows.expand_as(gradient)
        return gradient.new_zeros(context.shape).scatter_(2, index, gradient), None, None, None
