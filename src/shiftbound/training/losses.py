"""Losses on scores shaped (members, rows, classes). Each returns one value per member and row."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


def cross_entropy(scores: Tensor, labels: Tensor) -> Tensor:
    return -_of_label(scores.mT.log_softmax(1), labels)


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
    left, right = F.softplus(first), F.softplus(second)
    left_top, left_class = left.topk(2)
    right_top, right_class = right.topk(2)
    off_diagonal = torch.where(
        left_class[..., 0] == right_class[..., 0],
        (left_top * right_top.flip(-1)).amax(-1),
        left_top[..., 0] * right_top[..., 0],
    )
    return off_diagonal - (left * right).amax(-1)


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
