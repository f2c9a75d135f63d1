"""Estimates beside the truth. Nothing here trains, or imports torch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftbound.study.result import Result


def beside_errors(search: Result, errors: Result) -> Result:
    return Result(columns=errors.values["columns"] | search.values["columns"])


def beside_truth(estimate: Result, errors: Result) -> Result:
    wrong, risk = errors.arrays.get("wrong"), estimate.arrays.get("row_risk")
    ranking = None if wrong is None or risk is None else auroc(risk, wrong)
    truth, row = errors.values["row"], estimate.values["row"]
    notes = [truth["note"], "no ceiling" * (row["upper"] is None), "no AUROC" * (ranking is None)]
    return Result(
        row=row
        | {
            "target_error": truth["target_error"],
            "auroc": ranking,
            "note": "; ".join(filter(None, notes)),
        }
    )


def auroc(risk: NDArray[Any], wrong: NDArray[Any]) -> float | None:
    """The chance that a wrong row has a higher risk than a right one, if there are both."""
    if wrong.all() or not wrong.any():
        return None
    right = np.sort(risk[~wrong])
    below = right.searchsorted(risk[wrong], "left") + right.searchsorted(risk[wrong], "right")
    return float(np.mean(below) / (2 * len(right)))


def error_detection(search: Result, errors: Result) -> Result:
    """F1 with the wrong rows as the positive class, and with the right ones."""
    flagged, wrong = search.arrays["flagged"][0], errors.arrays["wrong"][0]
    return Result(row={"f1_wrong": _f1(flagged, wrong), "f1_right": _f1(~flagged, ~wrong)})


def _f1(predicted: NDArray[Any], true: NDArray[Any]) -> float:
    """With nothing to find and nothing flagged, the detector made no mistake."""
    total = predicted.sum() + true.sum()
    return float(2 * np.sum(predicted & true) / total) if total else 1.0
