"""Diagonal Gaussian distributions over the weights of a network."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from shiftbound._support.seeds import derive_seed
from shiftbound.networks.softplus import softplus_and_slope
from shiftbound.networks.stack import Stack

_BLOCK_PARAMETERS = 2**21


@dataclass(frozen=True)
class Posterior:
    """A Gibbs predictor. `scale` holds the SD of each parameter, in the order of `flatten`."""

    mean: Stack
    scale: Tensor
    kl: float
    """From the prior, in nats."""

    def draws(self, indices: range, seed: int) -> Stack:
        """Draw i depends on `seed` and i alone, so every sample and device sees the same ones."""
        noise = torch.empty(len(indices), len(self.scale))
        for row, index in zip(noise, indices, strict=True):
            row.normal_(generator=torch.Generator().manual_seed(derive_seed(seed, index)))
        weights = noise.to(self.scale.device).mul_(self.scale).add_(flatten(self.mean))
        return unflatten(self.mean, weights)

    def blocks(self, count: int, seed: int) -> Iterator[Stack]:
        """The first `count` draws, in stacks that fit in a cache."""
        size = min(max(_BLOCK_PARAMETERS // len(self.scale), 1), 100)
        for start in range(0, count, size):
            yield self.draws(range(start, min(start + size, count)), seed)


class GaussianStack:
    """A posterior in training. It starts at the prior: one SD, around `centre`."""

    def __init__(self, centre: Stack, prior_sd: float) -> None:
        self._centre, self._prior_mean, self._prior_sd = centre, flatten(centre), prior_sd
        inverse_softplus = prior_sd + math.log(-math.expm1(-prior_sd))
        self.state = {
            "mean": self._prior_mean.clone(),
            "raw_scale": torch.full_like(self._prior_mean, inverse_softplus),
        }
        self.parameter_names = list(self.state)

    def draw(self) -> tuple[Stack, Tensor]:
        """One network and the KL, both differentiable."""
        weights, kl = _DrawWithKl.apply(
            self.state["mean"], self.state["raw_scale"], self._prior_mean, self._prior_sd
        )
        return unflatten(self._centre, weights), kl

    def posterior(self) -> Posterior:
        mean = self.state["mean"].detach()
        scale = nn.functional.softplus(self.state["raw_scale"].detach())
        shift = (mean.double() - self._prior_mean.double()) / self._prior_sd
        kl = gaussian_kl(shift.norm(dim=1), scale.double() / self._prior_sd)
        return Posterior(unflatten(self._centre, mean), scale[0], float(kl))


def gaussian_kl(distance: Tensor, ratio: Tensor) -> Tensor:
    """KL(N(shift, ratio^2) || N(0, 1)) = distance^2 / 2 + sum of (ratio^2 - 1) / 2 - ln(ratio).

    `distance` is the length of the shift. `ratio` is overwritten.
    """
    terms = ratio.square().sub_(1).sub_(ratio.log_(), alpha=2)
    return ((terms.sum(-1) + distance.square()) / 2).clamp_min(0)


def flatten(stack: Stack) -> Tensor:
    """The parameters, as (members, count)."""
    return torch.cat(
        [stack.state[name].reshape(len(stack), -1) for name in stack.parameter_names], 1
    )


def unflatten(like: Stack, weights: Tensor) -> Stack:
    """Networks with the given parameters, and the buffers of the single network `like`."""
    state = {name: v.expand(len(weights), *v.shape[1:]) for name, v in like.state.items()}
    sizes = [like.state[name].numel() for name in like.parameter_names]
    for name, values in zip(like.parameter_names, weights.split(sizes, 1), strict=True):
        state[name] = values.reshape(state[name].shape)
    return like.with_state(state)


class _DrawWithKl(torch.autograd.Function):
    """Written out because autograd would make three times the passes over the parameters."""

    @staticmethod
    def forward(
        context: Any, mean: Tensor, raw_scale: Tensor, prior_mean: Tensor, prior_sd: float
    ) -> tuple[Tensor, Tensor]:
        scale, slope = softplus_and_slope(raw_scale)
        moved, noise = mean - prior_mean, torch.randn_like(mean)
        context.save_for_backward(scale, slope, moved, noise)
        context.variance = prior_sd**2
        kl = gaussian_kl(moved.norm(dim=1) / prior_sd, scale / prior_sd)
        return torch.addcmul(mean, scale, noise), kl

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        scale, slope, moved, noise = context.saved_tensors
        of_weights, of_kl = gradients[0], gradients[1].unsqueeze(1)
        of_scale = (of_weights * noise).addcmul_(scale, of_kl / context.variance)
        of_scale.addcdiv_(-of_kl, scale).mul_(slope)
        return torch.addcmul(of_weights, moved, of_kl / context.variance), of_scale, None, None
