"""Fresh weights for any module, so that nothing of its training is left."""

import math

import torch
from torch import Tensor, nn


def is_frozen(module: nn.Module) -> bool:
    """Whether it has parameters of its own, and trains none of them."""
    own = [parameter.requires_grad for parameter in module.parameters(recurse=False)]
    return bool(own) and not any(own)


@torch.no_grad()
def reinitialise(network: nn.Module) -> None:
    """Each module resets itself if it can. Frozen parameters keep their values."""
    before = {parameter: parameter.clone() for parameter in network.parameters()}
    for parameter in before:
        if parameter.requires_grad:
            parameter.fill_(math.nan)  # whatever is still NaN afterwards was reset by no module
    for module in network.modules():
        # Attention and transformer modules keep theirs private.
        reset = getattr(module, "reset_parameters", getattr(module, "_reset_parameters", None))
        if reset and not is_frozen(module):
            reset()
    for parameter, values in before.items():
        if not parameter.requires_grad:
            parameter.copy_(values)
        elif parameter.isnan().any():
            _draw(parameter, is_scale=bool((values > 0).all()))


def _draw(parameter: Tensor, is_scale: bool) -> None:
    """A matrix as `nn.Linear` draws one. A vector starts near 0, or near 1 if it is a scale."""
    if parameter.dim() > 1:
        nn.init.kaiming_uniform_(parameter, a=math.sqrt(5))
    else:
        parameter.uniform_(-0.05, 0.05).add_(float(is_scale))
