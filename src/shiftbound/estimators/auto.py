"""The default estimator: a calibrated mixture of check models (see docs/estimators.md)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri, softmax

from shiftbound.bounds.binomial import binomial_upper
from shiftbound.estimators import auto_weights
from shiftbound.estimators.calibration import calibrated
from shiftbound.estimators.evidence import Array, Evidence, Finding
from shiftbound.estimators.signals import signals

CALIBRATED_DELTA = 0.05
_CONTEXT_LIMITS = (-0.1, 1.0)
_BASES = {
    "features": (
        "The estimate assumes that classes which lie apart in the source still do in the target, "
        "after a common offset or a change of class shares. Its check models train on the "
        "unlabelled rows that they score."
    ),
    "outputs": (
        "With no informative features, the estimate rests on the model's outputs alone. It assumes "
        "that mistakes show as lost confidence or as skewed predictions, and is less accurate."
    ),
}
_CEILING = (
    "The ceiling is calibrated, not proved: its margin was fitted to cover 95% of benchmark "
    "shifts of images, text and tables, and is scaled for other levels. Other shifts can exceed it."
)


@dataclass(frozen=True)
class Cases:
    """One or more shifts, each along the first axis."""

    estimates: Array
    context: Array
    source_error: Array
    source_rows: Array
    target_rows: Array

    @property
    def gate_inputs(self) -> Array:
        return np.column_stack([np.ones(len(self.context)), self.context.clip(*_CONTEXT_LIMITS)])

    def shares(self, gate: Array) -> Array:
        """How much each estimate counts."""
        return np.asarray(softmax(self.gate_inputs @ gate, axis=1))

    def error(self, gate: Array) -> Array:
        return np.asarray((self.shares(gate) * self.estimates).sum(1))

    def margin_terms(self, error: Array) -> Array:
        """Sampling noise on each side, then the signs that the estimate may be too low."""
        counts = zip(self.source_error * self.source_rows, self.source_rows, strict=True)
        exact = [binomial_upper(events, rows, CALIBRATED_DELTA) for events, rows in counts]
        terms = [
            exact - self.source_error,
            np.sqrt((error * (1 - error) + 0.01) / self.target_rows),
            self.estimates.max(1) - error,
            np.maximum(error - self.source_error, 0) * (1 - error),
            error * (1 - error),
            np.maximum(self.context[:, 0], 0) * (1 - error),
            self.context[:, 1] * (1 - error),
        ]
        return np.column_stack(terms)


def auto(evidence: Evidence, delta: float, seed: int) -> Finding:
    found = signals(evidence)
    gate = np.array(auto_weights.GATES[found.basis])
    sizes = len(evidence.on_source.decisions), len(evidence.on_target.decisions)
    case = Cases(
        *(
            np.array([value])
            for value in (found.estimates, found.context, evidence.source_error, *sizes)
        )
    )
    error = case.error(gate)
    margin = case.margin_terms(error) @ auto_weights.MARGINS[found.basis]
    upper = error + margin * max(ndtri(1 - delta), 0) / ndtri(1 - CALIBRATED_DELTA)
    risk = row_risk(evidence, case.shares(gate)[0] @ found.row_doubts, float(error[0]))
    labels, decided = (
        calibrated(evidence)[1] + 1e-12,
        (np.arange(len(risk)), evidence.on_target.decisions),
    )
    labels[decided] = 0
    labels *= (risk / labels.sum(1))[:, None]
    labels[decided] = 1 - risk
    return Finding(
        float(error[0]),
        f"{_BASES[found.basis]} {_CEILING}",
        float(upper[0]),
        risk,
        max(float(2 * error[0] - upper[0]), 0),
        labels,
        bool(upper[0] - error[0] > 0.25),
    )


def row_risk(evidence: Evidence, doubts: Array, error: float) -> Array:
    """The check models' log odds of a mistake, a little of the classifier's own, and an offset
    that makes the mean equal the estimate.
    """
    own = 1 - evidence.on_target.of_decision(calibrated(evidence)[1])
    checks, itself = (logit(values.clip(1e-6, 1 - 1e-6)) for values in (doubts, own))
    odds, mean = 0.75 * checks + 0.25 * itself, np.clip(error, 1e-6, 1 - 1e-6)
    return np.asarray(
        expit(odds + brentq(lambda offset: expit(odds + offset).mean() - mean, -40, 40))
    )
