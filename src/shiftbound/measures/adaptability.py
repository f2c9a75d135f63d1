"""Adaptability: the least sum of source and target error that one network can reach."""

import torch

from shiftbound.measures.risk import risk
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.training.samples import Labelled, Pooled
from shiftbound.training.supervised import label_loss, minimise


def joint_minimiser(
    like: Stack, source: Labelled, target: Labelled, schedule: Schedule = Schedule(), seed: int = 0
) -> Stack:
    """A new network of `like`'s architecture, trained on both samples with equal weight."""
    pooled = Pooled.of(source.inputs, target.inputs)
    loss = label_loss(torch.cat([source.labels, target.labels]))
    start = like.reinitialised(1, seed)
    return minimise([start], loss, pooled.inputs, pooled.weights, schedule, seed).stacks[0]


def adaptability(
    like: Stack, source: Labelled, target: Labelled, schedule: Schedule = Schedule(), seed: int = 0
) -> float:
    """How well one classifier can serve both domains: ``min_h R_S(h) + R_T(h)`` on the samples.

    One network is trained on both, so this needs target labels, and bounds the minimum from above.

    Parameters
    ----------
    like : Stack
        A network of the class to search. Only its architecture is used.
    source, target : Labelled
        The two samples.
    schedule : Schedule
        The optimiser, and how long it runs.
    seed : int, default 0
        Of every random choice in training.

    Returns
    -------
    float
        The source error plus the target error of that network.

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang, "PAC-Bayesian Domain Adaptation Bounds for Multiclass
    Learners", UAI 2022, Theorem 2.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source = sb.Labelled(X, (X[:, 0] > 0).long())
    >>> start = sb.Stack.of(torch.nn.Linear(1, 2))
    >>> sb.adaptability(start, source, sb.Labelled(X, 1 - source.labels))  # opposite labels
    1.0
    """
    minimiser = joint_minimiser(like, source, target, schedule, seed)
    return risk(minimiser, source) + risk(minimiser, target)
