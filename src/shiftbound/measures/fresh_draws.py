"""Predictions of a Gibbs predictor that draws a new network for every row."""

import math
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from shiftbound.networks.gaussian import Posterior, unflatten
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack, is_linear

_BLOCK_VALUES = 2**21


@torch.no_grad()
def predict_with_fresh_draws(posterior: Posterior, inputs: Tensor, seed: int = 0) -> NDArray[Any]:
    """The class of each row, from a posterior draw that serves that row alone.

    If the rows are i.i.d. and the posterior never saw them, the mistakes are then independent,
    and their number is binomial with the population Gibbs risk as its rate.

    Given one row, a linear layer's outputs are independent Gaussians, so those are drawn in place
    of its weights (Kingma et al. 2015). That is the same distribution, at far less cost.
    """
    mean, scale = posterior.mean, unflatten(posterior.mean, posterior.scale[None])
    first = _first_of_the_dense_end(mean)
    dense = tuple(prefix for prefix, _ in mean.layers[first:])
    drawn = [name for name in mean.parameter_names if not name.startswith(dense)]
    values_per_row = inputs[0].numel() + sum(mean.state[name].numel() for name in drawn)
    predicted = []
    with seeded(seed, mean.device):
        for rows in inputs.split(math.ceil(_BLOCK_VALUES / values_per_row)):
            state = {n: v.expand(len(rows), *v.shape[1:]) for n, v in mean.state.items()}
            state |= {n: torch.normal(state[n], scale.state[n].expand_as(state[n])) for n in drawn}
            activations = mean.with_state(state).run(rows[:, None], False, stop=first)[:, 0]
            predicted.append(_through_dense_end(mean, scale, activations, first).argmax(1))
    return torch.cat(predicted).cpu().numpy()


def _first_of_the_dense_end(network: Stack) -> int:
    """From this layer on, every weight is a linear layer's own, and is drawn."""
    first = len(network.layers)
    while first and not network.tied:
        module = network.layers[first - 1][1]
        trains = all(parameter.requires_grad for parameter in module.parameters())
        if module.state_dict() and not (is_linear(module) and trains):
            break
        first -= 1
    return first


def _through_dense_end(mean: Stack, scale: Stack, activations: Tensor, first: int) -> Tensor:
    for index, (prefix, module) in enumerate(mean.layers[first:], first):
        if not is_linear(module):
            activations = mean.run(activations[None], False, index, index + 1)[0]
            continue
        (weight, bias), (weight_sd, bias_sd) = (
            (value[0] for value in stack.affine_of(prefix)) for stack in (mean, scale)
        )
        if activations.dim() == 2:
            variance = F.linear(activations.square(), weight_sd.square(), bias_sd.square())
            activations = torch.normal(F.linear(activations, weight, bias), variance.sqrt())
        else:  # the positions within a row share its weights, so their outputs are not independent
            activations = torch.stack(
                [
                    F.linear(row, torch.normal(weight, weight_sd), torch.normal(bias, bias_sd))
                    for row in activations
                ]
            )
    return activations
