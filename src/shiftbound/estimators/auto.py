"""The default estimator, which finds out what kind of shift it faces."""

import numpy as np

from shiftbound.estimators import check_models, drift
from shiftbound.estimators.calibration import with_mean, with_risk
from shiftbound.estimators.drift import Reading
from shiftbound.estimators.evidence import Evidence, Finding, remembered
from shiftbound.estimators.explanation import explain
from shiftbound.estimators.margins import bounds
from shiftbound.estimators.posterior import calibration, posterior
from shiftbound.estimators.priors import reweighted

_NEGLIGIBLE_WEIGHT = 0.002
_SUSPECT_ERROR, _SUSPECT_SKILL = 0.01, 0.75
_DOUBT_UNDER_DRIFT = 0.25
"""The share of a row's risk that is spread evenly, since drift also hides which rows are wrong."""
_KINDS = {
    "none": "The target looks like the source, so the source's calibration is taken to hold.",
    "selection": (
        "The target looks like a part or a new mix of the source, so the source's calibration is "
        "taken to hold."
    ),
    "label_shift": "The target looks like the source with other class priors, which are estimated.",
    "drift": (
        "The target is no reweighting of the source, so the estimate assumes that the class priors "
        "moved less than the predictions did. Its check models train on the unlabelled rows that "
        "they score."
    ),
}
_WITHOUT_FEATURES = "Without features, only a shift that shows in the model's outputs is seen."
_SUSPECT_SOURCE = (
    "The model is almost never wrong on the source, where a check model often is: if it was "
    "trained on those rows, every figure is too low."
)
_BOUNDS = "The bounds are calibrated on real shifts, not proved."


def auto(evidence: Evidence, delta: float, seed: int) -> Finding:
    """Estimate the target error, with calibrated bounds and each row's class probabilities.

    The estimate is a weighted mean of three readings of the shift::

        error = (w_none + w_selection) calibrated + w_label label_shifted + w_drift drifted

    `calibrated` applies the source's calibration, as CBPE does. `label_shifted` adapts it to the
    priors that EM finds. `drifted` scores the model against check models that are balanced to
    priors near the source's. A weight is high when source rows, reweighted in that way, match the
    target within sampling noise. Use it unless you know the kind of shift.

    Parameters
    ----------
    evidence : Evidence
        The model's outputs on both sides, the source's labels and, if there are any, features.
    delta : float
        The chance that each bound fails. The allowance for shift is calibrated at 0.05, and
        scaled by the normal quantile for other values.
    seed : int
        Unused: the rows arrive in random order, and nothing else is drawn.

    Returns
    -------
    Finding
        With every field set.

    Examples
    --------
    >>> from shiftbound.estimators.evidence import Outputs, Shift, Source
    >>> outputs = Outputs.of(np.tile([0.9, 0.1], (100, 1)))
    >>> source = Source(np.repeat([0, 1], [80, 20]), classes=2)
    >>> round(auto(Evidence(Shift(source), outputs, outputs), 0.05, 0).error, 2)
    0.2
    """
    reading, outputs = mixed_reading(evidence), evidence.on_target
    limits = bounds(evidence, reading.error, delta)
    risk = 1 - outputs.of_decision(reading.label_probabilities)
    return Finding(
        reading.error,
        _assumptions(evidence),
        limits.upper,
        risk.astype(float),
        limits.lower,
        reading.label_probabilities,
        limits.needs_labels,
    )


@remembered
def mixed_reading(evidence: Evidence) -> Reading:
    """The three readings, each by its weight. The rows' mean risk is the error."""
    kind, outputs = explain(evidence), evidence.on_target
    # Fitted now even if this target has no need of them, so that later targets are quick.
    drift.opinions(evidence.on_source, evidence.shift.source)
    error, total = 0.0, 0.0
    pooled = np.zeros(outputs.probabilities.shape, np.float32)
    for weight, read in (
        (kind.none + kind.selection, _as_calibrated),
        (kind.label_shift, _under_label_shift),
        (kind.drift, drift.under_drift),
    ):
        if weight > _NEGLIGIBLE_WEIGHT:
            reading = read(evidence)
            error, total = error + weight * reading.error, total + weight
            pooled += weight * reading.label_probabilities
    error = float(np.clip(error / total, 0, 1))
    risk = with_mean(1 - outputs.of_decision(pooled) / total, error)
    risk += _DOUBT_UNDER_DRIFT * kind.drift * (error - risk)
    return Reading(error, with_risk(pooled, outputs.decisions, risk))


def _as_calibrated(evidence: Evidence) -> Reading:
    labels = posterior(evidence)
    on_source = calibration(evidence.on_source, evidence.shift.source).on_source
    before = evidence.on_source.of_decision(on_source).mean(dtype=float)
    after = evidence.on_target.of_decision(labels).mean(dtype=float)
    return Reading(evidence.source_error + float(before - after), labels)


def _under_label_shift(evidence: Evidence) -> Reading:
    labels = reweighted(posterior(evidence), explain(evidence).prior_ratios)
    return Reading(1 - float(evidence.on_target.of_decision(labels).mean(dtype=float)), labels)


def _assumptions(evidence: Evidence) -> str:
    kind, source = explain(evidence), evidence.shift.source
    sentences = [_KINDS[max(_KINDS, key=lambda name: getattr(kind, name))]]
    if source.features is None:
        sentences.append(_WITHOUT_FEATURES)
    elif evidence.source_error < _SUSPECT_ERROR:
        checks = check_models.kernel_ridge(source), check_models.second_check_model(source)
        if max(check_models.skill(model.on_source, source) for model in checks) < _SUSPECT_SKILL:
            sentences.append(_SUSPECT_SOURCE)
    return " ".join([*sentences, _BOUNDS])
