"""Labels on a random sample of the target: which rows they belong to, and what they prove."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.wording import counted, quoted
from shiftbound.bounds.binomial import binomial_lower, binomial_upper
from shiftbound.data.classes import BLANK, UNKNOWN, Classes
from shiftbound.estimators.evidence import Array
from shiftbound.evaluation.arrays import as_column
from shiftbound.evaluation.assessment import Assessment

_LEAST_SPREAD = 0.02


def by_position(labels: Any, rows: int, index: pd.Index | None) -> pd.Series:
    """A Series aligns on the target's `index`. A mapping's keys are positions."""
    if isinstance(labels, Mapping):
        labels, index = as_column([*labels.values()], "target_labels").set_axis([*labels]), None
    elif not isinstance(labels, pd.Series | pd.DataFrame):
        labels, index = as_column(labels, "target_labels"), None
        if len(labels) != rows:
            raise InputError(
                f"target_labels has {len(labels)} values for {rows} rows. Give one per row, with "
                "None where there is no label, or a mapping from positions to labels."
            )
    elif index is None and len(labels) == rows and not labels.index.is_monotonic_increasing:
        raise InputError(
            "target_labels has a shuffled index, but the target has none to align it on. "
            "Give .to_numpy() if the labels are in the rows' order, or .to_dict() by position."
        )
    labels = as_column(labels, "target_labels")
    if index is not None and labels.index.equals(index):
        return labels.set_axis(range(rows))
    if labels.index.has_duplicates or (index is not None and index.has_duplicates):
        raise InputError("target_labels cannot be aligned: an index repeats a value.")
    places = (pd.RangeIndex(rows) if index is None else index).get_indexer(labels.index)
    if (places < 0).any():
        rule = f"a row's position. Those run from 0 to {rows - 1}"
        raise InputError(
            f"target_labels: {labels.index[places < 0].tolist()[0]!r} is not "
            f"{rule if index is None else 'in the index of the target'}."
        )
    return labels.set_axis(places)


def label_indices(labels: pd.Series, classes: Classes) -> tuple[pd.Series, list[str]]:
    """By position, the class index of each label that is not blank; and notes."""
    indices = pd.Series(classes.indices(labels), labels.index)
    indices, unknown = indices[indices != BLANK], classes.unknown(labels)
    if not len(unknown):
        return indices, []
    values, matched = quoted(unknown.unique(), 5), indices[indices != UNKNOWN].nunique()
    if matched < min(2, len(classes)):
        raise InputError(
            f"The target's labels have {values}, but the classes are {quoted(classes.names)}. "
            "Spell them alike, and leave a row blank if it has no label."
        )
    return indices, [
        f"The target's labels {values} are new classes, so the model is wrong on their "
        f"{counted(len(unknown), 'row')}. Leave a row blank if it has no label."
    ]


def with_target_labels(found: Assessment, rows: Array, labels: Array, delta: float) -> Assessment:
    """`labels` are the class indices of the positions `rows`, a uniform random sample."""
    wrong, total = labels != found.decisions[rows], len(found.decisions)
    count, mistakes = len(wrong), int(wrong.sum())
    # The labelled rows are part of the target, so with all of them the interval is the truth.
    least, most = mistakes / total, (mistakes + total - count) / total
    low = max(binomial_lower(mistakes, count, delta / 2), least)
    high = min(binomial_upper(mistakes, count, delta / 2), most)
    # The label-free estimate counts as the number of labels that would be as precise.
    refuted = not low <= found.error <= high
    spread = max((found.upper or 1) - found.error, 2 * _LEAST_SPREAD) / 2
    worth = 0 if refuted else max(found.error * (1 - found.error), 0.05) / spread**2
    rate = (mistakes + worth * found.error) / (count + worth)
    error = float(np.clip((mistakes + rate * (total - count)) / total, low, high))
    assumptions = (
        f"The bounds are proved (Clopper-Pearson) if the {count:,} labelled rows are a uniform "
        "random sample of the target. "
    )
    if refuted:
        assumptions += "The labels contradict the label-free estimate, so it is not used."
    else:
        assumptions += "The estimate within them also uses the label-free one, which is not proved."
    return replace(
        found.with_error(error, rows, labels),
        lower=low,
        upper=high,
        is_proved=True,
        needs_labels=False,
        assumptions=assumptions,
    )
