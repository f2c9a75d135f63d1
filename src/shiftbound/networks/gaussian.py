"""Diagonal Gaussian distributions over the weights of a network."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from shiftbound._support.seeds import derive_seed
from shiftbound.networks.randomness import Share, own_noise, standard_normals
from shiftbound.networks.softplus import softplus_and_slope
from shiftbound.networks.stack import Stack, joined

_BLOCK_PARAMETERS = {"cpu": 2**21, "cuda": 2**25}


@dataclass(frozen=True)
class Posterior:
    """A Gibbs predictor. `scale` holds the SD of each parameter, in the order of `flatten`."""

    mean: Stack
    scale: Tensor
    kl: float
    """From the prior, in nats."""

    def draws(self, indices: range, seed: int) -> Stack:
        """Draw i depends on `seed`, i and the kind of device alone, so all samples see the same."""
        seeds = [derive_seed(seed, index) for index in indices]
        noise = standard_normals(seeds, len(self.scale), self.scale.device)
        return unflatten(self.mean, noise.mul_(self.scale).add_(flatten(self.mean)))

    def blocks(self, count: int, seed: int) -> Iterator[Stack]:
        """The first `count` draws, in stacks that fit in a CPU's cache or keep a GPU busy."""
        room = _BLOCK_PARAMETERS["cpu" if self.scale.is_cpu else "cuda"]
        size = min(max(room // len(self.scale), 1), 100)
        for start in range(0, count, size):
            yield self.draws(range(start, min(start + size, count)), seed)


class GaussianStack:
    """Posteriors in training. Each starts at its prior: one SD, around one of the `centres`.

    These are single networks, which differ in nothing but their trainable parameters.
    """

    def __init__(self, centres: Sequence[Stack], prior_sd: float) -> None:
        self._template, self._prior_sd = centres[0], prior_sd
        means = flatten(joined(centres))
        inverse_softplus = prior_sd + math.log(-math.expm1(-prior_sd))
        self.state = {
            "mean": means.clone(),
            "raw_scale": torch.full_like(means, inverse_softplus),
            "prior_mean": means,
        }
        self.parameter_names = ["mean", "raw_scale"]

    def draw(self, shares: Sequence[Share]) -> tuple[Stack, Tensor]:
        """One network from each posterior and its KL, both differentiable."""
        mean, raw_scale, prior_mean = self.state.values()
        noise = own_noise(torch.randn, mean, shares)
        weights, kl = _DrawWithKl.apply(mean, raw_scale, prior_mean, noise, self._prior_sd)
        return unflatten(self._template, weights), kl

    def posterior(self, member: int = 0) -> Posterior:
        mean, raw_scale, prior_mean = (v.detach()[[member]] for v in self.state.values())
        scale = nn.functional.softplus(raw_scale)
        shift = (mean.double() - prior_mean.double()) / self._prior_sd
        kl = gaussian_kl(shift.norm(dim=1), scale.double() / self._prior_sd)
        return Posterior(unflatten(self._template, mean), scale[0], float(kl))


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
        context: Any,
        mean: Tensor,
        raw_scale: Tensor,
        prior_mean: Tensor,
        noise: Tensor,
        prior_sd: float,
    ) -> tuple[Tensor, Tensor]:
        scale, slope = softplus_and_slope(raw_scale)
        moved = mean - prior_mean
        context.save_for_backward(scale, slope, moved, noise)
        context.variance = prior_sd**2
        kl = gaussian_kl(moved.norm(dim=1) / prior_sd, scale / prior_sd)
        return torch.addcmul(mean, scale, noise), kl

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        scale, slope, moved, noise = context.saved_tensors
        of_weights, of_kl = gradients[0], gradients[1].unsqueeze(1)
        of_scale = (of_weights * noise).addcmul_(scale, of_kl / context.variance)
        of_scale.addcdiv_(-of_kl, scale).mul_(slope)
        of_mean = torch.addcmul(of_weights, moved, of_kl / context.variance)
        return of_mean, of_scale, None, None, None
