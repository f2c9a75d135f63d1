"""Temperature scaling, and thresholds fitted to the source's error."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from shiftbound.estimators.evidence import Array, Evidence, remembered

_FITTED_ROWS = 10_000


def log_probabilities(probabilities: Array) -> Array:
    return np.asarray(np.log(np.maximum(probabilities, 1e-12), dtype=np.float64))


def inverse_temperature(scores: Array, labels: Array, most: float = 20.0) -> float:
    """The factor on the scores that minimises the log loss."""
    scores, labels = scores[:_FITTED_ROWS], labels[:_FITTED_ROWS]
    rows = np.arange(len(labels))

    def loss(log_factor: float) -> float:
        return -float(log_softmax(scores * np.exp(log_factor), axis=1)[rows, labels].mean())

    return float(
        np.exp(minimize_scalar(loss, bounds=(-5, np.log(most)), options={"xatol": 1e-3}).x)
    )


@remembered
def calibrated(evidence: Evidence) -> tuple[Array, Array]:
    """The probabilities on source and target, under one temperature fitted on the source."""
    source, target = (
        log_probabilities(side.probabilities) for side in (evidence.on_source, evidence.on_target)
    )
    factor = inverse_temperature(source, evidence.shift.source.labels)
    return softmax(source * factor, axis=1), softmax(target * factor, axis=1)


def beyond_threshold(on_source: Array, on_target: Array, share: float) -> Array:
    """Flag the target rows above the score that `share` of the source exceeds.

    Rows that tie with the threshold get the fraction that makes that share exact.
    """
    ranked = np.sort(on_source)[::-1]
    threshold = ranked[min(int(share * len(ranked)), len(ranked) - 1)]
    credit = (share - np.mean(ranked > threshold)) / np.mean(ranked == threshold)
    return np.asarray((on_target > threshold) + credit * (on_target == threshold))
