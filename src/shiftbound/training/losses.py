"""Losses on scores shaped (members, rows, classes). Each returns one value per member and row."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from shiftbound.networks.softplus import softplus_and_slope


def cross_entropy(scores: Tensor, labels: Tensor) -> Tensor:
    return -_of_label(scores.mT.log_softmax(1), labels)


def entropy(scores: Tensor) -> Tensor:
    log_probabilities = scores.mT.log_softmax(1)
    return -(log_probabilities.exp() * log_probabilities).sum(1)


def is_wrong(scores: Tensor, labels: Tensor) -> Tensor:
    """Quicker than an argmax. A tie counts as right, so this is for stopping rules only."""
    by_class = scores.detach().mT
    return _of_label(by_class, labels) < by_class.amax(1)


def avoidance(scores: Tensor, labels: Tensor) -> Tensor:
    """-ln(1 - p_label): small when any other class wins (Marchant et al. 2026)."""
    by_class = scores.mT
    others = by_class.scatter(1, _index(by_class, labels), -math.inf).logsumexp(1)
    return F.softplus(_of_label(by_class, labels) - others)


def agreement_loss(first: Tensor, second: Tensor, should_disagree: Tensor) -> Tensor:
    """Minus the log probability that classes sampled from two softmaxes agree, or differ."""
    # Float64 keeps a gradient where both networks are nearly certain of the same class.
    agree = (first.mT.double().log_softmax(1) + second.mT.double().log_softmax(1)).logsumexp(1)
    differ = (-agree.expm1()).clamp_min(1e-15).log()
    return -torch.where(should_disagree, differ, agree).float()


def disagreement_margin(first: Tensor, second: Tensor) -> Tensor:
    """Theorem 4's score, positive where two networks predict different classes.

    With A the outer product of their softplus scores, it is the largest entry off the diagonal
    of A minus the largest on it. The two best scores of each network are enough to find the first.
    """
    scores = torch.stack([first.mT, second.mT])
    with torch.no_grad():
        both = torch.maximum(softplus_and_slope(scores)[0], scores)
        top, best = both.max(2, keepdim=True)
        next_top, next_best = both.scatter(2, best, -1.0).max(2, keepdim=True)
        # Where the best classes coincide, the network that loses less by it takes its next best.
        offers = next_top * top.flip(0)
        first_yields = offers[0] >= offers[1]
        yields = (best[0] == best[1]) & torch.stack([first_yields, ~first_yields])
        on_diagonal = (both[0] * both[1]).max(1, keepdim=True).indices.expand_as(best)
        entries = torch.cat([torch.where(yields, next_best, best), on_diagonal], 2)
    left, right = F.softplus(scores.gather(2, entries))
    off_diagonal, diagonal = (left * right).unbind(1)
    return torch.sub(off_diagonal, diagonal)


def margin_loss(margin: Tensor, should_disagree: Tensor) -> Tensor:
    """Theorem 4's surrogate, which is at least 1 wherever the margin has the wrong sign."""
    return F.softplus(torch.where(should_disagree, -margin, margin)) / math.log(2)


def ramp(progress: float) -> float:
    """Ganin et al.'s schedule, from 0 to nearly 1."""
    return 2 / (1 + math.exp(-10 * progress)) - 1


class ReverseGradient(torch.autograd.Function):
    """The identity, whose gradient is multiplied by -strength."""

    @staticmethod
    def forward(context: Any, values: Tensor, strength: float) -> Tensor:
        context.strength = strength
        return values.view_as(values)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return gradients[0] * -context.strength, None


def _index(by_class: Tensor, labels: Tensor) -> Tensor:
    return labels.expand(len(by_class), -1).unsqueeze(1)


def _of_label(by_class: Tensor, labels: Tensor) -> Tensor:
    return by_class.gather(1, _index(by_class, labels)).squeeze(1)
