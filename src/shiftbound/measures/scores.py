"""Corollary 1 of Sicilia et al., with the whole model as the encoder.

The restricted class is then the linear heads on the model's C scores, and the model itself is the
identity head. Critics with so few weights cannot memorise rows, so their gap reflects the shift.
"""

import math

import torch
from torch import Tensor, nn

from shiftbound.measures.divergence import dependent_divergence
from shiftbound.measures.risk import predict
from shiftbound.networks.stack import Stack
from shiftbound.settings.pac_bayes import ScoreSchedule
from shiftbound.settings.schedule import Schedule
from shiftbound.training.samples import Labelled, Pooled, Unlabelled
from shiftbound.training.supervised import label_loss, minimise


def score_divergence(
    model: Stack,
    source: Unlabelled,
    target: Unlabelled,
    schedule: Schedule = ScoreSchedule(),
    seed: int = 0,
) -> float:
    """The largest gap |d_T(h, g h) - d_S(h, g h)| that tuned critics find among linear heads g.

    Here h is the model's scores, and d is how often two classifiers disagree.

    Parameters
    ----------
    model
        One network.
    source, target
        The samples, without labels.
    schedule, seed
        For the critics.

    Returns
    -------
    float
        A gap that some head attained, so an estimate of the supremum from below.

    Examples
    --------
    >>> model, rows = Stack.of(nn.Linear(3, 2)), Unlabelled(torch.randn(50, 3))
    >>> score_divergence(model, rows, rows)
    0.0

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang (2022), Corollary 1.
    """
    identity, on_source, on_target = _on_scores(model, source.inputs, target.inputs)
    sides = Unlabelled(on_source), Unlabelled(on_target)
    return dependent_divergence(identity, *sides, schedule, seed, critics="tuned")[0]


def score_minimiser(
    model: Stack,
    source: Labelled,
    target: Labelled,
    schedule: Schedule = ScoreSchedule(),
    seed: int = 0,
) -> tuple[Tensor, Tensor]:
    """The classes given by the head on the model's scores with the least R_S + R_T found.

    The identity is one of the heads tried, so that sum is never above the model's own.

    Parameters
    ----------
    model
        One network.
    source, target
        The samples, both with labels.
    schedule, seed
        For the head that is trained.

    Returns
    -------
    tuple of Tensor
        The class of each source row, and of each target row.
    """
    identity, *scores = _on_scores(model, source.inputs, target.inputs)
    pooled, labels = Pooled.of(*scores), torch.cat([source.labels, target.labels])
    trained = minimise(
        [identity], label_loss(labels), pooled.inputs, pooled.weights, schedule, seed
    ).stacks[0]
    predicted = torch.cat([predict(head, pooled.inputs) for head in (identity, trained)])
    best = predicted[((predicted != labels) * pooled.weights).sum(1).argmin()]
    return best[: len(source)], best[len(source) :]


def _on_scores(model: Stack, source: Tensor, target: Tensor) -> tuple[Stack, Tensor, Tensor]:
    """The identity head, and the scores of each sample at a scale that suits one schedule."""
    on_source, on_target = model.evaluate(source)[0], model.evaluate(target)[0]
    # Dividing by a power of two is exact, so it changes no prediction.
    size = float(torch.cat([on_source, on_target]).square().mean().sqrt())
    divisor = 2.0 ** math.frexp(size)[1]
    head = nn.utils.skip_init(nn.Linear, on_source.shape[1], on_source.shape[1])
    nn.init.eye_(head.weight)
    nn.init.zeros_(head.bias)
    return Stack.of(head).to(model.device), on_source / divisor, on_target / divisor
