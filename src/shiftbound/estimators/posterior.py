"""Each row's class probabilities, as the source's labels teach them."""

from typing import cast

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from shiftbound.estimators import check_models
from shiftbound.estimators.calibration import Isotonic
from shiftbound.estimators.evidence import Array, Evidence, Outputs, Shift, Source, remembered
from shiftbound.estimators.metrics import expected_confusion
from shiftbound.estimators.priors import reweighted

_MOST_ROWS, _MOST_CELLS = 50_000, 3_000_000
_RAKING_STEPS = 3


class Calibration:
    """Fitted on the source, it turns the model's outputs into probabilities of the true class.

    A logistic regression pools the log probabilities of the model, of a kernel check model, and
    of the priors. A factor for each pair of decision and class then brings the expected confusion
    matrix to the source's. With two classes, the result is averaged with isotonic regression.
    """

    def __init__(self, source: Source, outputs: Outputs) -> None:
        rows = calibrated_rows(source)
        labels, outputs = source.labels[:rows], outputs.take(np.arange(rows))
        counts = np.bincount(source.labels, minlength=source.classes)
        self._log_priors = np.log(counts + 1, dtype=np.float32)
        check = None
        if source.features is not None:
            model = check_models.kernel_ridge(source)
            unfitted = model.scores(source.features[len(model.on_source) : rows])
            check = np.concatenate([model.on_source[:rows], model.probabilities(unfitted)])
        self._weights = _pooling_weights(self._opinions(outputs, check), labels)
        self._factors = np.ones((source.classes, source.classes), np.float32)
        observed = np.zeros_like(self._factors)
        np.add.at(observed, (outputs.decisions, labels), 1)
        for _ in range(_RAKING_STEPS):
            expected = expected_confusion(self._pooled(outputs, check), outputs.decisions).T
            self._factors *= (observed + 1) / (expected + 1)
        self._isotonic = Isotonic(outputs.probabilities, labels) if source.classes == 2 else None
        self.on_source = self(outputs, check)
        """Of the source's first rows."""
        self.agreement = None if check is None else outputs.of_decision(check)
        """On those rows, the check model's probability of the model's decision."""

    def __call__(self, outputs: Outputs, check: Array | None) -> Array:
        pooled = self._pooled(outputs, check)
        if self._isotonic:
            pooled = (pooled + self._isotonic(outputs.probabilities)) / 2
        return pooled

    def _pooled(self, outputs: Outputs, check: Array | None) -> Array:
        opinions = self._opinions(outputs, check)
        pooled = softmax(_weighted_sum(self._weights, opinions), axis=1)
        return reweighted(pooled, self._factors[outputs.decisions])

    def _opinions(self, outputs: Outputs, check: Array | None) -> list[Array]:
        # With two floors, the fit can choose how much to believe the model's smallest scores.
        own = [np.log(outputs.probabilities + floor, dtype=np.float32) for floor in (1e-9, 0.01)]
        priors = np.broadcast_to(self._log_priors, own[0].shape)
        return [*own, priors, *([] if check is None else [np.log(check + 1e-9)])]


def calibrated_rows(source: Source) -> int:
    return min(len(source.labels), _MOST_ROWS, _MOST_CELLS // source.classes)


@remembered
def posterior(evidence: Evidence) -> Array:
    """The target rows' class probabilities, if rows are labelled as like rows in the source."""
    return calibration(evidence.on_source, evidence.shift.source)(
        evidence.on_target, check_on_target(evidence.shift)
    )


def check_on_target(shift: Shift) -> Array | None:
    if shift.target_features is None:
        return None
    if shift.part_of is not None:
        whole, rows = shift.part_of
        return cast(Array, check_on_target(whole))[rows]
    return check_models.on_target(shift, check_models.kernel_ridge(shift.source))


@remembered
def calibration(outputs: Outputs, source: Source) -> Calibration:
    return Calibration(source, outputs)


def _weighted_sum(weights: Array, opinions: list[Array]) -> Array:
    return np.asarray(sum(float(w) * o for w, o in zip(weights, opinions, strict=True)))


def _pooling_weights(opinions: list[Array], labels: Array) -> Array:
    """By log loss, with a slight pull towards the model's own probabilities."""
    rows, start = np.arange(len(labels)), np.eye(len(opinions))[0]

    def loss(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(_weighted_sum(weights, opinions).astype(float), axis=1)
        residual = np.exp(logs)
        residual[rows, labels] -= 1
        slopes = np.array([np.einsum("ij,ij", residual, opinion) for opinion in opinions])
        away = weights - start
        return (away @ away / 2 - logs[rows, labels].sum()) / len(rows), (slopes + away) / len(rows)

    limits = [(0, None), (0, None), (None, None), (0, None)][: len(opinions)]
    return np.asarray(minimize(loss, start, jac=True, bounds=limits, tol=1e-6).x)
