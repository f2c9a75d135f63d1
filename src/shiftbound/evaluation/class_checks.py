"""Signs that the labels and the model do not mean the same by their classes."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from shiftbound._support.errors import InputError
from shiftbound._support.wording import quoted
from shiftbound.data.classes import Classes
from shiftbound.estimators.evidence import Array

_MANY_CLASSES = 20
_NAME_THE_COLUMNS = (
    "Give the classes in the order of the columns (classes=, or --class for each). "
    "One column scores the second class."
)


def check_column_order(
    highest: Array, truth: Array, what: str, name: str, remedy: str = _NAME_THE_COLUMNS
) -> None:
    """`highest` is each row's best-scored class, and `truth` its label or its decision."""
    counts = _counts(highest, truth)
    agreement = counts.trace() / len(truth)
    reordered = counts[linear_sum_assignment(counts, maximize=True)].sum() / len(truth)
    # With two classes, a threshold far from one half lowers the agreement, but keeps its sign.
    is_reversed = len(counts) != 2 or np.linalg.det(counts) < 0
    if is_reversed and reordered > max(0.5, agreement + 0.1 + 2 / np.sqrt(len(truth))):
        raise InputError(
            f"The highest score matches the {what} on {agreement:.0%} of {name}, but would on "
            f"{reordered:.0%} with its columns in another order. {remedy}"
        )


def check_same_names(decisions: Array, labels: Array, classes: Classes, known: int) -> None:
    """Refuse a label that the model lacks, if the model has another name for just those rows.

    `known` is how many of `classes` the model has.
    """
    if labels.max() < known:
        return
    counts = _counts(decisions, labels)
    never_labelled = counts.sum(0) == 0
    # Labels 1 to K against classes 0 to K - 1 show as the same fault, spread over several classes.
    reordered = counts[linear_sum_assignment(counts, maximize=True)].sum()
    is_renamed = [
        (counts[decided] * 2 > np.maximum(counts.sum(0), max(counts[decided].sum(), 8))).any()
        for decided in np.flatnonzero(never_labelled[:known])
    ]
    if any(is_renamed) and reordered > counts.trace():
        unused = [classes.names[index] for index in np.flatnonzero(never_labelled[:known])]
        raise InputError(
            f"The labels have {quoted(classes.names[known:])}, which the model lacks, and never "
            f"{quoted(unused)}, which it decides. Name the classes alike in both, or give the "
            "labels' name for each of the model's (classes=, or --class for each)."
        )


def unseen_share(labels: Array) -> float:
    """How many of the decisions may be of classes that these labels happen to lack.

    The share of classes seen once estimates it (Good 1953). Labels of one class say nothing.
    """
    counts = np.bincount(labels)
    if np.count_nonzero(counts) == 1:
        return 1 - 1 / len(labels)
    allowance = 0.02 if np.count_nonzero(counts) >= _MANY_CLASSES else 0
    return min(3 * float(np.sum(counts == 1)) / len(labels) + allowance, 0.9)


def check_decisions(decisions: pd.Series, classes: Classes, allowed: float, where: str) -> None:
    unknown = classes.unknown(decisions)
    if len(unknown) > allowed * len(decisions):
        raise InputError(
            f"{where} are {quoted(unknown.unique(), 5)} in {len(unknown):,} of {len(decisions):,} "
            f"rows (first in row {unknown.index[0]}), but the classes are {quoted(classes.names)}. "
            "Spell them alike, or list all the classes (classes=, or --class for each)."
        )


def _counts(rows: Array, columns: Array) -> Array:
    size = max(rows.max(), columns.max()) + 1
    return np.bincount(rows * size + columns, minlength=size**2).reshape(size, size)
