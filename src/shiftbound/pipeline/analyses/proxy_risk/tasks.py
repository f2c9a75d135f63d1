"""How well the rows in dispute find the wrong rows."""

from dataclasses import dataclass

import numpy as np

from shiftbound.pipeline.artifacts import NOT_ALIGNED, Array, Artifact
from shiftbound.pipeline.tasks.invariant import HeldOutErrors
from shiftbound.pipeline.tasks.proxy import Disagreement


@dataclass(frozen=True)
class Detection(Artifact):
    """F1 with the wrong rows as the positive class, and with the right ones."""

    f1_wrong: float | None
    f1_right: float | None
    note: str = ""


def error_detection(search: Disagreement, errors: HeldOutErrors) -> Detection:
    if search.disagreement[0] is None:
        return Detection(None, None, NOT_ALIGNED)
    return detection(search.flagged[0], errors.wrong[0])


def detection(flagged: Array, wrong: Array) -> Detection:
    return Detection(_f1(flagged, wrong), _f1(~flagged, ~wrong))


def _f1(predicted: Array, true: Array) -> float:
    """With nothing to find and nothing flagged, the detector made no mistake."""
    total = predicted.sum() + true.sum()
    return float(2 * np.sum(predicted & true) / total) if total else 1.0
