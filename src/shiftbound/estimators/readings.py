"""The error if rows are labelled as in the source, and if only the class priors have moved."""

from dataclasses import dataclass

from shiftbound.estimators.evidence import Array, Evidence, remembered
from shiftbound.estimators.explanation import explain
from shiftbound.estimators.posterior import calibration, posterior
from shiftbound.estimators.priors import reweighted


@dataclass(frozen=True)
class Reading:
    """What the target's labels would be under one account of the shift."""

    error: float
    label_probabilities: Array


def as_calibrated(evidence: Evidence) -> Reading:
    labels = posterior(evidence)
    on_source = calibration(evidence.on_source, evidence.shift.source).on_source
    before = evidence.on_source.of_decision(on_source).mean(dtype=float)
    after = evidence.on_target.of_decision(labels).mean(dtype=float)
    return Reading(evidence.source_error + float(before - after), labels)


@remembered
def under_label_shift(evidence: Evidence) -> Reading:
    labels = reweighted(posterior(evidence), explain(evidence).prior_ratios)
    return Reading(1 - float(evidence.on_target.of_decision(labels).mean(dtype=float)), labels)
