"""SGD and Adam over tensors whose leading axis is the members of a stack.

These call torch's functional forms: its optimiser classes cannot drop members, and making the
first one imports the compiler, which takes longer than a small fit.
"""

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from shiftbound.settings.schedule import Schedule


def kept(tensor: Tensor, members: Tensor) -> Tensor:
    """The chosen members, with their axes in the same order in memory."""
    chosen = tensor.detach()[members]
    return torch.empty_like(tensor.detach()[: len(chosen)]).copy_(chosen)


def _in_memory_order(tensors: list[Tensor]) -> list[Tensor]:
    """Flat views. Given any other layout, the fused kernels make a copy that they never use."""
    return [t if t.is_contiguous() else t.as_strided([t.numel()], [1]) for t in tensors]


class Optimiser:
    def __init__(self, parameters: list[Tensor], schedule: Schedule) -> None:
        self._schedule = schedule
        moments = 2 if schedule.optimiser == "adam" else 1
        self._moments = [[torch.zeros_like(p) for p in parameters] for _ in range(moments)]
        self._steps = [parameter.new_zeros(()) for parameter in parameters]

    def keep(self, members: Tensor) -> None:
        self._moments = [[kept(tensor, members) for tensor in moment] for moment in self._moments]

    @torch.no_grad()
    def step(self, parameters: list[Tensor], gradients: list[Tensor], rate: float) -> None:
        # The fused kernels walk raw memory, so every tensor must have the same layout.
        gradients = [
            g if g.stride() == p.stride() else torch.empty_like(p).copy_(g)
            for p, g in zip(parameters, gradients, strict=True)
        ]
        parameters, gradients, *moments = map(
            _in_memory_order, (parameters, gradients, *self._moments)
        )
        schedule = self._schedule
        if schedule.optimiser == "sgd":
            sgd(
                parameters,
                gradients,
                [*moments[0]] if schedule.momentum else [],
                fused=True,
                weight_decay=schedule.weight_decay,
                momentum=schedule.momentum,
                lr=rate,
                dampening=0.0,
                nesterov=False,
                maximize=False,
            )
        else:
            adam(
                parameters,
                gradients,
                moments[0],
                moments[1],
                [],
                self._steps,
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=schedule.beta1,
                beta2=0.999,
                lr=rate,
                weight_decay=schedule.weight_decay,
                eps=1e-8,
                maximize=False,
            )
