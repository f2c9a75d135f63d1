"""Estimates from the model's own confidence."""

from scipy.special import entr

from shiftbound.estimators.calibration import beyond_threshold, calibrated
from shiftbound.estimators.evidence import Evidence, Finding

_ASSUMPTION = (
    "It assumes that the model's confidence, calibrated on the source, means the same on the "
    "target. Nothing is proved, and under a large shift it is usually too low."
)


def average_confidence(evidence: Evidence, delta: float, seed: int) -> Finding:
    doubt = 1 - evidence.on_target.of_decision(calibrated(evidence)[1])
    return Finding(float(doubt.mean()), _ASSUMPTION, row_risk=doubt)


def difference_of_confidence(evidence: Evidence, delta: float, seed: int) -> Finding:
    """Guillory et al. 2021: the source error plus the drop in mean confidence."""
    source, target = calibrated(evidence)
    doubt = 1 - evidence.on_target.of_decision(target)
    drop = doubt.mean() - (1 - evidence.on_source.of_decision(source)).mean()
    return Finding(evidence.source_error + float(drop), _ASSUMPTION, row_risk=doubt)


def thresholded_confidence(evidence: Evidence, delta: float, seed: int) -> Finding:
    """ATC (Garg et al. 2022): the share of rows whose entropy is above a source threshold."""
    source, target = calibrated(evidence)
    flagged = beyond_threshold(entr(source).sum(1), entr(target).sum(1), evidence.source_error)
    return Finding(
        float(flagged.mean()), _ASSUMPTION, row_risk=1 - evidence.on_target.of_decision(target)
    )
