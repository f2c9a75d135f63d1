"""The default estimator, which finds out what kind of shift it faces."""

from dataclasses import astuple

import numpy as np

from shiftbound.estimators import check_models, drift
from shiftbound.estimators.calibration import with_mean, with_risk
from shiftbound.estimators.evidence import Evidence, Finding, remembered
from shiftbound.estimators.explanation import explain
from shiftbound.estimators.margins import Bounds, bounds
from shiftbound.estimators.mixture import stray_parts
from shiftbound.estimators.readings import Reading, as_calibrated, under_label_shift

_NEGLIGIBLE_WEIGHT = 0.002
_SUSPECT_ERROR, _SUSPECT_SKILL = 0.01, 0.75
_DOUBT_UNDER_DRIFT = 0.25
"""The share of a row's risk that is spread evenly, since drift also hides which rows are wrong."""
_KINDS = {
    "none": "{} looks like the source, so the source's calibration is taken to hold.",
    "selection": (
        "{} looks like a part or a new mix of the source, so the source's calibration is "
        "taken to hold."
    ),
    "label_shift": "{} looks like the source with other class priors, which are estimated.",
    "drift": (
        "{} is no reweighting of the source, so the estimate assumes that the class priors "
        "moved less than the predictions did. Its check models train on the unlabelled rows that "
        "they score."
    ),
}
_STRAYS = (
    "{:.0%} of the rows lie where the source has few or none like them. They are assessed apart, "
    "as a target of their own."
)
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
    target within sampling noise. Rows that crowd where the source has few or none like them are
    read apart from the rest, and each part counts by its share. Use it unless you know the kind
    of shift.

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
    limits = _bounds(evidence, delta)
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
    """Of each part of the target, by its share. The rows' mean risk is the error."""
    if not (parts := stray_parts(evidence)):
        return _reading_of_one_piece(evidence)
    error, labels = 0.0, np.empty(evidence.on_target.probabilities.shape, np.float32)
    for part in parts:
        reading = _reading_of_one_piece(part.evidence)
        error += part.share * reading.error
        labels[part.rows] = reading.label_probabilities
    return Reading(error, labels)


@remembered
def _reading_of_one_piece(evidence: Evidence) -> Reading:
    """The three readings, each by its weight."""
    kind, outputs = explain(evidence), evidence.on_target
    # Fitted now even if this target has no need of them, so that later targets are quick.
    drift.opinions(evidence.on_source, evidence.shift.source)
    error, total = 0.0, 0.0
    pooled = np.zeros(outputs.probabilities.shape, np.float32)
    for weight, read in (
        (kind.none + kind.selection, as_calibrated),
        (kind.label_shift, under_label_shift),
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


def _bounds(evidence: Evidence, delta: float) -> Bounds:
    if parts := stray_parts(evidence):
        each = [astuple(_bounds_of_one_piece(part.evidence, delta)) for part in parts]
        return Bounds(*np.average(each, axis=0, weights=[part.share for part in parts]).tolist())
    return _bounds_of_one_piece(evidence, delta)


def _bounds_of_one_piece(evidence: Evidence, delta: float) -> Bounds:
    return bounds(evidence, _reading_of_one_piece(evidence).error, delta)


def _assumptions(evidence: Evidence) -> str:
    source, parts = evidence.shift.source, stray_parts(evidence)
    kind = explain(parts[-1].evidence if parts else evidence)
    likeliest = _KINDS[max(_KINDS, key=lambda name: getattr(kind, name))]
    sentences = [likeliest.format("The rest" if parts else "The target")]
    if parts:
        sentences.insert(0, _STRAYS.format(1 - parts[-1].share))
    if source.features is None:
        sentences.append(_WITHOUT_FEATURES)
    elif evidence.source_error < _SUSPECT_ERROR:
        checks = (
            fit(source) for fit in (check_models.kernel_ridge, check_models.second_check_model)
        )
        if all(check_models.skill(model.on_source, source) < _SUSPECT_SKILL for model in checks):
            sentences.append(_SUSPECT_SOURCE)
    return " ".join([*sentences, _BOUNDS])
