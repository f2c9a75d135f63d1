"""Searches beside the truth. Nothing here trains, or imports torch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftbound.study.result import Result


def beside_errors(search: Result, errors: Result) -> Result:
    return Result(columns=errors.values["columns"] | search.values["columns"])


def error_detection(search: Result, errors: Result) -> Result:
    """F1 with the wrong rows as the positive class, and with the right ones."""
    flagged, wrong = search.arrays["flagged"][0], errors.arrays["wrong"][0]
    return Result(row={"f1_wrong": _f1(flagged, wrong), "f1_right": _f1(~flagged, ~wrong)})


def _f1(predicted: NDArray[Any], true: NDArray[Any]) -> float:
    """With nothing to find and nothing flagged, the detector made no mistake."""
    total = predicted.sum() + true.sum()
    return float(2 * np.sum(predicted & true) / total) if total else 1.0
