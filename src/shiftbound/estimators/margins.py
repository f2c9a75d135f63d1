"""The upper and lower bound of `auto`: exact sampling terms, and a calibrated allowance for shift.

    reach = (1 - w_none) (1 - w_explained / 3) (0.3 (2 AUC - 1) + 0.5 min(sqrt(distance / 0.3), 1))
    upper = estimate + sampling + reach (1 - 0.7 / classes - estimate)
    lower = estimate - sampling - reach estimate

docs/estimators.md gives the smaller terms, and docs/benchmarks.md the coverage.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from shiftbound.bounds.binomial import binomial_lower, binomial_upper
from shiftbound.estimators.evidence import Evidence
from shiftbound.estimators.explanation import explain
from shiftbound.estimators.familiarity import domain_auc

CALIBRATED_DELTA = 0.05
_PER_AUC, _PER_DISTANCE, _FAR = 0.3, 0.5, 0.3
_EXPLAINED_DISCOUNT = 1 / 3
_WITHOUT_FEATURES = 1.75
"""The outputs show only a part of a shift."""
_RIGHT_BY_CHANCE, _LEAST_ROOM = 0.7, 0.05
_UNSEEN = 0.045
"""For a change too small to detect, in standard deviations of one row's error."""
_NEEDS_LABELS = 0.25


@dataclass(frozen=True)
class Bounds:
    lower: float
    upper: float
    needs_labels: bool


def bounds(evidence: Evidence, error: float, delta: float) -> Bounds:
    """One-sided bounds on the share of the target's rows that the model gets wrong."""
    kind, wrong = explain(evidence), evidence.wrong_on_source
    # The source's error and its effective size, with the rows weighted as each kind says.
    reference, inverse_size = 0.0, 0.0
    for share, weights in (
        (kind.none + kind.drift, np.full(len(wrong), 1 / len(wrong))),
        (kind.selection, kind.selection_weights),
        (kind.label_shift, kind.label_weights),
    ):
        reference += share * float(weights @ wrong[: len(weights)])
        inverse_size += share * float(weights @ weights)
    samples = (
        (min(reference, 1), round(1 / inverse_size)),
        (error, len(evidence.on_target.decisions)),
    )
    above = math.hypot(*(binomial_upper(rate * n, n, delta) - rate for rate, n in samples))
    below = math.hypot(*(rate - binomial_lower(rate * n, n, delta) for rate, n in samples))
    reference += kind.drift * (error - reference)

    level = max(ndtri(1 - delta), 0) / ndtri(1 - CALIBRATED_DELTA)
    reach = level * shift_reach(evidence)
    unseen = level * _UNSEEN * np.sqrt(error * (1 - error))
    classes = max(len(np.unique(evidence.shift.source.labels)), 2)
    room = max(1 - _RIGHT_BY_CHANCE / classes - error, _LEAST_ROOM)
    lower = min(error, reference) - below - unseen - reach * error
    upper = max(error, reference) + above + unseen + reach * room
    needs_labels = kind.drift * shift_reach(evidence) > _NEEDS_LABELS
    return Bounds(max(float(lower), 0), min(float(upper), 1), needs_labels)


def shift_reach(evidence: Evidence) -> float:
    """How far a shift of this size may take the error, as a share of the way to guessing."""
    kind = explain(evidence)
    size = _PER_AUC * (2 * domain_auc(evidence) - 1)
    size += _PER_DISTANCE * min(float(np.sqrt(kind.distance / _FAR)), 1)
    if evidence.shift.target_features is None:
        size = min(_WITHOUT_FEATURES * size, 1)
    return size * (1 - kind.none - _EXPLAINED_DISCOUNT * (kind.selection + kind.label_shift))
