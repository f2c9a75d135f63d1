"""Learning from the labels so far which rows the model gets wrong.

A Gaussian-process classifier of "is this row a mistake?" starts from the label-free risks. It
learns how far to trust them, which predicted classes fail, and which neighbourhoods. Nothing here
can make the interval wrong: a poor forecast only makes it wider.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.optimize import brentq
from scipy.special import expit, logit

from shiftbound.bounds.betting import Array

_TRUST = 0.8  # the prior slope on the label-free log odds, which shifts make overconfident
# Prior standard deviations, in log odds.
_OFFSET, _SLOPE, _BY_CONFIDENCE, _BY_DECISION, _LOCAL = 0.8, 0.35, 0.4, 0.8, 1.8
_DECAY = 1.5  # of the correlation, per typical distance between two rows
_LEAST_RISK = 0.005
_NEWTON_STEPS = 5
_LANDMARKS, _COMPONENTS, _CHUNK = 256, 24, 1024
FITTED_ROWS = 2000


@dataclass(frozen=True)
class Forecast:
    """Each row's chance of being a mistake, and each labelled row's when its label is left out."""

    risk: Array
    left_out: Array


def projection(sample: Array) -> Callable[[Array], Array]:
    """Onto the sample's leading principal components, so that two rows typically lie 1 apart."""
    sample = np.asarray(sample, np.float32)
    centre = sample.mean(0)
    if sample.shape[1] > _COMPONENTS:
        from sklearn.utils.extmath import randomized_svd

        axes = randomized_svd(sample - centre, _COMPONENTS, n_iter=2, random_state=0)[2].T
    else:
        axes = np.eye(sample.shape[1], dtype=np.float32)
    spread = np.sqrt(2 * ((sample - centre) @ axes).var(0).sum())
    return lambda rows: np.asarray((rows @ axes - centre @ axes) / (spread or 1), np.float32)


def compact(features: Array) -> Array:
    return projection(features[:: 1 + len(features) // FITTED_ROWS])(features)


class MistakeModel:
    """For rows with label-free `risk`, predicted classes, `compact` features and confidences."""

    def __init__(
        self, risk: Array, decisions: Array, features: Array | None, confidence: Array | None
    ) -> None:
        odds = logit(risk.clip(_LEAST_RISK, 1 - _LEAST_RISK))
        odds -= odds.mean()
        mean = np.clip(risk.mean(), _LEAST_RISK, 1 - _LEAST_RISK)
        offset = brentq(lambda shift: expit(_TRUST * odds + shift).mean() - mean, -30, 30)
        self._prior = _TRUST * odds + offset
        trends = [np.full(len(risk), _OFFSET), _SLOPE * odds]
        if confidence is not None:
            sureness = logit(confidence.clip(0.02, 0.98))
            trends.append(_BY_CONFIDENCE * (sureness - sureness.mean()) / max(sureness.std(), 0.1))
        self._trends = np.column_stack(trends).astype(np.float32)
        self._decisions, self._features = decisions, features

    def fit(self, rows: Array, mistakes: Array) -> Forecast:
        """The posterior mode, with the first labelled rows as Nystrom landmarks."""
        if not len(rows):
            return Forecast(expit(self._prior), np.zeros(0))
        landmarks = rows[:_LANDMARKS]
        kernel = self._kernel(rows, landmarks).astype(float)
        root = np.linalg.cholesky(kernel[: len(landmarks)] + 0.02 * np.eye(len(landmarks)))
        basis = solve_triangular(root, kernel.T, lower=True).T
        weights, odds = np.zeros(len(landmarks)), self._prior[rows]
        for _ in range(_NEWTON_STEPS):
            risk = expit(odds)
            curvature = np.maximum(risk * (1 - risk), 0.1 * np.abs(mistakes - risk))  # damps Newton
            scaled = basis * np.sqrt(curvature)[:, None]
            root_of_hessian = np.linalg.cholesky(scaled.T @ scaled + np.eye(len(landmarks)))
            weights += cho_solve((root_of_hessian, True), basis.T @ (mistakes - risk) - weights)
            odds = self._prior[rows] + basis @ weights
        spread = (solve_triangular(root_of_hessian, basis.T, lower=True) ** 2).sum(0)
        left_out = odds - spread * (mistakes - expit(odds)) / (1 - curvature * spread)
        pulls = solve_triangular(root.T, weights).astype(np.float32)
        return Forecast(expit(self._prior + self._learned(landmarks, pulls)), expit(left_out))

    def _kernel(self, rows: Array, landmarks: Array) -> Array:
        same = self._decisions[rows, None] == self._decisions[landmarks]
        shared = self._trends[rows] @ self._trends[landmarks].T
        return np.asarray(shared + same * self._likeness(rows, landmarks))

    def _learned(self, landmarks: Array, pulls: Array) -> Array:
        """`_kernel(all rows, landmarks) @ pulls`, without its blocks of zeros."""
        learned = self._trends @ (pulls @ self._trends[landmarks])
        for decision in np.unique(self._decisions[landmarks]):
            own = self._decisions[landmarks] == decision
            rows = np.flatnonzero(self._decisions == decision)
            for chunk in np.array_split(rows, 1 + len(rows) // _CHUNK):
                learned[chunk] += self._likeness(chunk, landmarks[own]) @ pulls[own]
        return np.asarray(learned)

    def _likeness(self, rows: Array, landmarks: Array) -> Array:
        """The covariance that rows share when the model puts them in the same class."""
        if self._features is None:
            return np.full((len(rows), len(landmarks)), _BY_DECISION**2, np.float32)
        left, right = self._features[rows], self._features[landmarks]
        squares = (left**2).sum(1)[:, None] + (right**2).sum(1) - left @ (2 * right.T)
        return np.asarray(_BY_DECISION**2 + _LOCAL**2 * np.exp(-_DECAY * np.sqrt(np.abs(squares))))
