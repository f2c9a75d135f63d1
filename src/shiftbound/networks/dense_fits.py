"""Several fits of dense networks as one stack, in which every operation serves all members.

A GPU needs this, as it takes longer to launch one small fit's operations than to run them. On a CPU
it would only overflow the cache. A fit's result is the same in any company, up to rounding.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from shiftbound.networks.randomness import Share
from shiftbound.networks.stack import Stack, flattens_rows, has_hooks, is_linear, joined


def is_launch_bound(device: torch.device) -> bool:
    return device.type == "cuda"


def suits_a_large_stack(stack: Stack) -> bool:
    all_train = len(stack.parameter_names) == len(stack.state)
    is_dense = all(
        is_linear(module)
        or flattens_rows(module)
        or (type(module) in (nn.ReLU, nn.Dropout) and not has_hooks(module))
        for _, module in stack.layers
    )
    return is_launch_bound(stack.device) and all_train and is_dense


def architecture_of(stack: Stack) -> str:
    """Equal for two stacks of such layers if they can be joined."""
    return repr([stack.layers, stack.tied, stack.device])


class DenseFits:
    """The samples have one shape."""

    def __init__(self, stacks: Sequence[Stack], inputs: Sequence[Tensor]) -> None:
        self._stack, self._inputs = joined(stacks), torch.stack([*inputs])
        owners = [fit for fit, stack in enumerate(stacks) for _ in range(len(stack))]
        self.state = self._stack.state | {"/fit": torch.tensor(owners, device=stacks[0].device)}
        self.parameter_names = self._stack.parameter_names

    def scores(self, rows: Tensor, shares: Sequence[Share]) -> Tensor:
        batch = self._inputs[self.state["/fit"][:, None], rows]
        return self._stack.with_state(self.state).run(batch, training=True, shares=shares)

    def after_epoch(self, epoch: int) -> None:
        pass

    def stack(self) -> Stack:
        return self._stack.with_state({name: self.state[name] for name in self._stack.state})
