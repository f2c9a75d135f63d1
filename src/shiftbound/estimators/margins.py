"""The upper and lower bound of `auto`: exact sampling terms, and a calibrated allowance for shift.

    size(gain) = 0.15 (2 AUC - 1) + 0.65 min(gain sqrt(distance / 0.3), 2 gain (2 AUC - 1), 1)
    reach = w_drift size(2) + (2/3 w_selection + 1/3 w_label) size(1)
    upper = estimate + sampling + reach (1 - 0.7 / classes - estimate) + new_priors
    lower = estimate - sampling - reach estimate

`new_priors` is how much higher the error would be if only the class priors had moved: a drift
can hide such a move, and the largest misses come from that.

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
from shiftbound.estimators.readings import under_label_shift

CALIBRATED_DELTA = 0.05
_PER_AUC, _PER_DISTANCE, _FAR = 0.15, 0.65, 0.3
_MOST_DISTANCE_PER_AUC = 2
"""Faint noise moves a constant column's whole distribution, but hardly moves the rows."""
GAIN_UNDER_DRIFT = 2.0
"""A moderate drift of the inputs often comes with a change of labelling, which does not show."""
_DOUBT_OF_SELECTION, _DOUBT_OF_LABEL_SHIFT = 2 / 3, 1 / 3
_WITHOUT_FEATURES = 2
"""The outputs show only a part of a shift, and label shift explains them too easily."""
_RIGHT_BY_CHANCE, _LEAST_ROOM = 0.7, 0.05
_UNSEEN = 0.045
"""For a change too small to detect, in standard deviations of one row's error."""
_NEEDS_LABELS = 0.25


@dataclass(frozen=True)
class Bounds:
    lower: float
    upper: float
    drift_reach: float

    @property
    def needs_labels(self) -> bool:
        return self.drift_reach > _NEEDS_LABELS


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
    new_priors = (1 - kind.none) * max(under_label_shift(evidence).error - error, 0)
    lower = min(error, reference) - below - unseen - reach * error
    upper = max(error, reference) + above + unseen + reach * room + level * new_priors
    return Bounds(max(float(lower), 0), min(float(upper), 1), kind.drift * shift_reach(evidence))


def shift_reach(evidence: Evidence) -> float:
    """How far a shift of this size may take the error, as a share of the way to guessing."""
    kind = explain(evidence)
    apart = 2 * domain_auc(evidence) - 1
    distance = min(math.sqrt(kind.distance / _FAR), _MOST_DISTANCE_PER_AUC * apart)
    sizes = _PER_AUC * apart + _PER_DISTANCE * np.minimum(
        [GAIN_UNDER_DRIFT * distance, distance], 1
    )
    doubt = _DOUBT_OF_LABEL_SHIFT
    if evidence.shift.target_features is None:
        sizes, doubt = np.minimum(_WITHOUT_FEATURES * sizes, 1), _WITHOUT_FEATURES * doubt
    reweighted = _DOUBT_OF_SELECTION * kind.selection + doubt * kind.label_shift
    return float(sizes @ [kind.drift, reweighted])
