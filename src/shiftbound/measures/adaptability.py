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
    """An upper bound on min R_S + R_T over `like`'s class, on the samples. Needs target labels."""
    minimiser = joint_minimiser(like, source, target, schedule, seed)
    return risk(minimiser, source) + risk(minimiser, target)
