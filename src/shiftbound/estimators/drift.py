"""The error under drift, when the source's calibration no longer holds.

Drift skews what every model predicts, while the true class priors tend to move less. So several
opinions on the target's labels are each balanced to priors near the source's, and the classifier
is scored against them. The same is done on the source, and only the change counts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from shiftbound.estimators import check_models
from shiftbound.estimators.calibration import calibrated, temperature_scaled
from shiftbound.estimators.evidence import Array, Evidence, Outputs, Source, remembered
from shiftbound.estimators.explanation import (
    compared_source_rows,
    feature_comparison,
    feature_marginals,
)
from shiftbound.estimators.priors import balanced, class_priors, reweighted
from shiftbound.estimators.readings import Reading, under_label_shift

_TRUST_IN_PRIORS = 0.25
"""How far the priors follow their estimate from the columns, which drift can mislead."""
_CLUSTERED_DIMENSIONS = 18
"""Self-training helps only with more independent features than this."""
_TRUST_IN_LABEL_SHIFT = 0.5
"""How far the estimate follows a higher one under label shift, when many columns have moved."""
_SHARED_MISTAKES = 0.15
"""With many classes the opinions share some new mistakes, so the rise is raised by this share."""
_WITHOUT_SCORES = 0.25
"""Bare decisions show drift only in their shares, so they count for less."""
_NEARLY_ALL, _NEARLY_AS_GOOD, _GOOD_SKILL = 0.95, 0.8, 0.3
_VOTE_BLUR, _LEAST_SKILL, _LEAST_WEIGHT = 0.05, 0.02, 0.02


@dataclass(frozen=True)
class Opinion:
    """One model's probabilities, and what they give on the source."""

    weight: float
    on_target: Callable[[Evidence], Array]
    votes: bool
    """Whether only each row's likeliest class counts."""
    mean: Array
    mean_noise: float
    agreement: float


def under_drift(evidence: Evidence) -> Reading:
    source, outputs = evidence.shift.source, evidence.on_target
    priors = class_priors(source.labels, source.classes)
    expected = priors + _TRUST_IN_PRIORS * (_priors_from_columns(evidence, priors) - priors)
    error, pooled = evidence.source_error, np.zeros(outputs.probabilities.shape, np.float32)
    for opinion in opinions(evidence.on_source, source):
        soft = opinion.on_target(evidence)
        counted = _votes(soft) if opinion.votes else soft
        # A move of the predicted shares that sampling could have caused is left as it is.
        move = counted.mean(0) - opinion.mean
        by_chance = min((opinion.mean_noise + _noise(counted)) / (move @ move + 1e-12), 1)
        wanted = ((1 - by_chance) * expected + by_chance * (priors + move)).clip(0)
        labels = balanced(counted, wanted / wanted.sum())
        error += opinion.weight * (opinion.agreement - float(outputs.of_decision(labels).mean()))
        pooled += opinion.weight * (balanced(soft, labels.mean(0)) if opinion.votes else labels)
    present = max(int(np.count_nonzero(priors)), 2)
    missed = _SHARED_MISTAKES * (1 - 2 / present) * (error - evidence.source_error)
    error += max(min(missed, 1 - 1 / present - error), 0)
    trust = _TRUST_IN_LABEL_SHIFT * _breadth(evidence)
    error += trust * max(under_label_shift(evidence).error - error, 0)
    return Reading(float(np.clip(error, 0, 1)), pooled)


@remembered
def opinions(outputs: Outputs, source: Source) -> list[Opinion]:
    """The classifier's own and the check models', weighted by their squared skill on the source."""
    on_source, on_target = [temperature_scaled(outputs, source)[1]], [_own]
    for model in _check_models(on_source[0], source):
        on_source.append(model.on_source)
        on_target.append(partial(_checked, model))
    skills = np.array([check_models.skill(rows, source) for rows in on_source]).clip(_LEAST_SKILL)
    weights, voting = skills**2, [False] * len(skills)
    if not outputs.has_scores:
        weights[0] *= _WITHOUT_SCORES
    weights /= weights.sum()
    if source.features is not None:
        _class_effects(source)  # so that no later target waits for it
        share = skills[1] / skills.max() * _clustering(source)
        weights = np.append((1 - share) * weights, share)
        on_source.append(_votes(on_source[1]))
        on_target.append(_self_taught)
        voting.append(True)
    weights[weights < _LEAST_WEIGHT] = 0
    priors = class_priors(source.labels, source.classes)
    return [
        Opinion(
            float(weight / weights.sum()),
            of_target,
            votes,
            rows.mean(0),
            _noise(rows),
            float(outputs.of_decision(balanced(rows, priors)).mean()),
        )
        for weight, of_target, votes, rows in zip(
            weights, on_target, voting, on_source, strict=True
        )
        if weight
    ]


def _check_models(own: Array, source: Source) -> list[check_models.CheckModel]:
    """The second is not fitted where self-training would leave it no weight."""
    if source.features is None:
        return []
    kernel = check_models.kernel_ridge(source)
    skill, own_skill = (check_models.skill(rows, source) for rows in (kernel.on_source, own))
    if _clustering(source) > _NEARLY_ALL and skill > max(_NEARLY_AS_GOOD * own_skill, _GOOD_SKILL):
        return [kernel]
    return [kernel, check_models.second_check_model(source)]


def _clustering(source: Source) -> float:
    """The weight of self-training, if no other opinion is more skilled."""
    return max(1 - (_CLUSTERED_DIMENSIONS / feature_marginals(source).freedom) ** 2, 0)


def _own(evidence: Evidence) -> Array:
    return calibrated(evidence)[1]


def _checked(model: check_models.CheckModel, evidence: Evidence) -> Array:
    return check_models.on_target(evidence.shift, model)


def _self_taught(evidence: Evidence) -> Array:
    return check_models.self_taught_on_target(evidence.shift)


def _votes(probabilities: Array) -> Array:
    """Nearly one-hot rows, soft enough that balancing moves the least certain ones first."""
    return reweighted(np.exp((probabilities - probabilities.max(1, keepdims=True)) / _VOTE_BLUR))


def _noise(probabilities: Array) -> float:
    """The expected squared error of the rows' mean."""
    return float(probabilities.var(0).sum() / len(probabilities))


def _breadth(evidence: Evidence) -> float:
    """Near 0 if one column moved alone, as a fault does. New priors move several alike."""
    if (features := feature_comparison(evidence)) is None:
        return 0.0
    moves = np.sort(features.source.column_distances(features.target))[::-1]
    return float(moves[1:3].sum() / (2 * moves[0] + 1e-12))


def _priors_from_columns(evidence: Evidence, priors: Array) -> Array:
    features = feature_comparison(evidence)
    if features is None:
        return priors
    effects = _class_effects(evidence.shift.source)
    return features.source.robust_priors(features.target, effects, priors)


@remembered
def _class_effects(source: Source) -> Array:
    labels = source.labels[: compared_source_rows(source)]
    return feature_marginals(source).class_effects(labels, source.classes)
