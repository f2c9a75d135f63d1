"""Confidence optimal transport (Lu et al. 2023)."""

import numpy as np

from shiftbound.estimators.calibration import beyond_threshold, calibrated
from shiftbound.estimators.evidence import Array, Evidence, Finding, remembered

_BLOCK_ROWS = 4000
_ASSUMPTION = "It assumes that the target has the source's class shares. Nothing is proved."


def mean_cost(evidence: Evidence, delta: float, seed: int) -> Finding:
    """COT: the cost of moving the target's rows onto the source's class shares, at 1 - p each."""
    costs = _costs(evidence, 1)
    return Finding(float(costs.mean()), _ASSUMPTION, row_risk=costs)


def thresholded_cost(evidence: Evidence, delta: float, seed: int) -> Finding:
    """COTT: the share of rows whose cost is above a source threshold."""
    costs = _costs(evidence, 1)
    flagged = beyond_threshold(_costs(evidence, 0), costs, evidence.source_error)
    return Finding(float(flagged.mean()), _ASSUMPTION, row_risk=costs)


@remembered
def _costs(evidence: Evidence, side: int) -> Array:
    import ot

    source, probabilities = evidence.shift.source, calibrated(evidence)[side]
    shares = np.bincount(source.labels, minlength=source.classes) / len(source.labels)
    costs = []
    for block in np.array_split(1 - probabilities, -(-len(probabilities) // _BLOCK_ROWS)):
        plan = ot.emd(ot.unif(len(block)), shares, block, numItermax=10**8)
        costs.append((plan * block).sum(1) * len(block))
    return np.concatenate(costs).clip(0, 1).round(12)
