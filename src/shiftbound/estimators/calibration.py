"""Temperature scaling, isotonic regression, and thresholds fitted to the source's error."""

import numpy as np
from scipy.optimize import brentq, isotonic_regression, minimize_scalar
from scipy.special import expit, log_softmax, logit, softmax

from shiftbound.estimators.evidence import Array, Evidence, Outputs, Source, remembered
from shiftbound.estimators.priors import reweighted

_FITTED_ROWS, _FITTED_CELLS = 10_000, 2_000_000


def log_probabilities(probabilities: Array) -> Array:
    return np.asarray(np.log(np.maximum(probabilities, 1e-12), dtype=np.float64))


def inverse_temperature(scores: Array, labels: Array, most: float = 20.0) -> float:
    """The factor on the scores that minimises the log loss."""
    fitted = min(_FITTED_ROWS, _FITTED_CELLS // scores.shape[1])
    scores, labels = scores[:fitted], labels[:fitted]
    rows = np.arange(len(labels))

    def loss(log_factor: float) -> float:
        return -float(log_softmax(scores * np.exp(log_factor), axis=1)[rows, labels].mean())

    return float(
        np.exp(minimize_scalar(loss, bounds=(-5, np.log(most)), options={"xatol": 1e-3}).x)
    )


@remembered
def calibrated(evidence: Evidence) -> tuple[Array, Array]:
    """The probabilities on source and target, under one temperature fitted on the source."""
    factor, on_source = temperature_scaled(evidence.on_source, evidence.shift.source)
    return on_source, _sharpened(evidence.on_target.probabilities, factor)


@remembered
def temperature_scaled(outputs: Outputs, source: Source) -> tuple[float, Array]:
    """The inverse temperature, and the source's probabilities under it."""
    factor = inverse_temperature(log_probabilities(outputs.probabilities), source.labels)
    return factor, _sharpened(outputs.probabilities, factor)


def _sharpened(probabilities: Array, factor: float) -> Array:
    return np.asarray(softmax(log_probabilities(probabilities) * factor, axis=1))


def with_mean(chances: Array, mean: float, weights: Array | None = None) -> Array:
    """Probabilities with their odds multiplied by the one factor that gives this mean."""
    odds = logit(chances.astype(float).clip(1e-6, 1 - 1e-6))
    mean = float(np.clip(mean, 1e-9, 1 - 1e-9))
    offset = brentq(lambda by: np.average(expit(odds + by), weights=weights) - mean, -50, 50)
    return np.asarray(expit(odds + offset))


def with_risk(probabilities: Array, decisions: Array, risk: Array) -> Array:
    """Each row's decision gets 1 - `risk`, and the other classes share the rest as before."""
    changed, decided = probabilities + 1e-12, (np.arange(len(risk)), decisions)
    changed[decided] = 0
    changed *= (risk / changed.sum(1))[:, None]
    changed[decided] = 1 - risk
    return np.asarray(changed)


class Isotonic:
    """Isotonic regression of each class on its score, with rows then scaled to sum to 1."""

    def __init__(self, scores: Array, labels: Array, weights: Array | None = None) -> None:
        weights = np.ones(len(labels)) if weights is None else weights
        self._curves = []
        for label, column in enumerate(scores.T):
            levels, level = np.unique(column, return_inverse=True)
            mass = np.bincount(level, weights)
            rates = np.bincount(level, weights * (labels == label)) / mass
            fit = isotonic_regression(rates, weights=mass)
            ends = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
            self._curves.append((levels[ends], fit.x[ends]))

    def __call__(self, scores: Array) -> Array:
        columns = zip(scores.T, self._curves, strict=True)
        return reweighted(np.column_stack([np.interp(x, *curve) for x, curve in columns]))


def beyond_threshold(on_source: Array, on_target: Array, share: float) -> Array:
    """Flag the target rows above the score that `share` of the source exceeds.

    Rows that tie with the threshold get the fraction that makes that share exact.
    """
    ranked = np.sort(on_source)[::-1]
    threshold = ranked[min(int(share * len(ranked)), len(ranked) - 1)]
    credit = (share - np.mean(ranked > threshold)) / np.mean(ranked == threshold)
    return np.asarray((on_target > threshold) + credit * (on_target == threshold))
