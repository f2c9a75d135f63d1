"""Estimates from the agreement of several models."""

from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri

from shiftbound.estimators.evidence import Array, Evidence, Finding


def disagreement(evidence: Evidence, delta: float, seed: int) -> Finding:
    """Jiang et al. 2022: how often an independently trained copy disagrees on the target."""
    rows = _row_disagreement(evidence)
    assumption = (
        "It assumes that the other models are independent retrainings whose vote is calibrated on "
        "the target. Nothing is proved otherwise, and shared mistakes are missed."
    )
    return Finding(float(rows.mean()), assumption, row_risk=rows)


def on_the_line(evidence: Evidence, delta: float, seed: int) -> Finding:
    """Baek et al. 2022: the probit line from source to target agreement, applied to accuracy."""
    models = [(evidence.on_source.decisions, evidence.on_target.decisions), *evidence.others]
    source, target = (
        np.array(
            [_probit(first[side] == second[side]) for first, second in combinations(models, 2)]
        )
        for side in (0, 1)
    )
    # Equal agreements on the source say nothing of the slope.
    slope = np.cov(source, target)[0, 1] / source.var(ddof=1) if source.var() > 1e-12 else 1.0
    accuracy = ndtr(target.mean() + slope * (_probit(~evidence.wrong_on_source) - source.mean()))
    assumption = (
        "It assumes that accuracy lies on the same line between source and target as the models' "
        "agreement does. Nothing is proved, and the line needs models of varied accuracy."
    )
    return Finding(1 - float(accuracy), assumption, row_risk=_row_disagreement(evidence))


def _row_disagreement(evidence: Evidence) -> Array:
    return np.asarray(
        np.mean([other != evidence.on_target.decisions for _, other in evidence.others], axis=0)
    )


def _probit(events: Array) -> float:
    return float(ndtri((events.sum() + 0.5) / (len(events) + 1)))
