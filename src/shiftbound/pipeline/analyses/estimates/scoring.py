"""Estimates beside the truth. Nothing here trains, or imports torch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftbound.pipeline.analyses.estimates.tasks import Estimated
from shiftbound.pipeline.artifacts import NOT_ALIGNED, Artifact, Errors


@dataclass(frozen=True)
class ScoredEstimate(Artifact):
    estimate: float | None
    upper: float | None
    target_error: float | None
    auroc: float | None
    note: str


def beside_truth(estimate: Estimated, errors: Errors) -> ScoredEstimate:
    wrong, risk = errors.wrong.get("target"), estimate.row_risk
    ranking = None if wrong is None or risk is None else auroc(risk, wrong)
    notes = [errors.note] if errors.note else []
    if estimate.estimate is None:
        return ScoredEstimate(
            None, None, errors.target_error, None, "; ".join([*notes, NOT_ALIGNED])
        )
    if estimate.upper is None:
        notes.append("no upper bound")
    if ranking is None:
        notes.append("no AUROC")
    return ScoredEstimate(
        estimate.estimate, estimate.upper, errors.target_error, ranking, "; ".join(notes)
    )


def auroc(risk: NDArray[Any], wrong: NDArray[Any]) -> float | None:
    """The chance that a wrong row has a higher risk than a right one, if there are both."""
    if wrong.all() or not wrong.any():
        return None
    right = np.sort(risk[~wrong])
    below = right.searchsorted(risk[wrong], "left") + right.searchsorted(risk[wrong], "right")
    return float(np.mean(below) / (2 * len(right)))
