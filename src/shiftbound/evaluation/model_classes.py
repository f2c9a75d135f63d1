"""Which classes a model has, and in which order its columns of scores list them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.wording import listed, quoted
from shiftbound.data.classes import UNKNOWN, Classes, classes_in, spellings_of
from shiftbound.data.inputs.numbers import read_numbers
from shiftbound.evaluation.arrays import as_column, as_frame
from shiftbound.evaluation.predictions import Predictions
from shiftbound.evaluation.score_reader import Scores
from shiftbound.evaluation.scores import pair_count


def is_swapped(outputs: Predictions, classes: Classes) -> bool:
    """Whether the one thing given is classes in place of scores, or scores in place of classes."""
    if outputs.scores is not None and outputs.decisions is not None:
        return False
    try:
        column = as_column(outputs.decisions if outputs.scores is None else outputs.scores, "")
    except InputError:  # several columns
        return False
    values = pd.Series(column.dropna().unique()[:5000])
    numbers = read_numbers(values)
    are_classes = np.mean([classes.index(value) >= 0 for value in values] or [False]) > 0.5
    if outputs.scores is None:
        return not (are_classes or numbers.unread.any()) and bool(np.any(numbers.values % 1 > 0))
    are_whole = bool(np.all(numbers.values % 1 == 0))
    return bool(
        numbers.unread.all() or (are_classes and (are_whole or len(values) <= len(classes)))
    )


def model_classes(
    told: Sequence[Any] | None,
    given: Any,
    scores: Scores | None,
    labels: pd.Series,
    decisions: pd.Series | None,
    where: str,
) -> Classes | None:
    """None if nothing says which classes the model has: it then has those of the labels."""
    if told is not None:
        classes = Classes(told)
        if scores is not None and not _has_width(scores.width, len(classes), decisions is not None):
            raise InputError(
                f"There are {len(classes)} classes ({quoted(classes.names)}), but "
                f"{scores.width} columns of scores."
            )
        return classes
    if scores is None:
        return None
    present = classes_in(labels, where, spellings_of(decisions))
    if scores.width > 1 and (frame := as_frame(given)) is not None:
        named = Classes(frame.columns)
        is_numbered = isinstance(frame.columns, pd.RangeIndex)
        if not is_numbered and any(named.index(name) >= 0 for name in present.names):
            return named
    if scores.width == 1 and decisions is not None:
        decided = classes_in(decisions, "The decisions")
        if len(present) > 2 and len(decided) == 2:  # the other labels are strays or new classes
            return decided
        if len(present) != 2:
            return None
    width = max(scores.width, 2)
    numbered = Classes(range(width))
    if len(present) != width and all(numbered.index(name) >= 0 for name in present.names):
        return numbered
    for apart in (spellings_of(decisions), None, spellings_of(labels)):
        if len(found := classes_in(labels, where, apart)) == width:
            return found
    if decisions is not None and len(both := present.extended(decisions, where)) == width:
        return classes_in(pd.Series(both.names, dtype=object), where, spellings_of(decisions))
    counts = labels.value_counts()
    raise InputError(
        f"The scores are for {width} classes, but {where.lower()} are "
        f"{listed(f'{label!r} ({count:,} rows)' for label, count in counts[counts > 0].items())}, "
        "so it is unclear which is which. Correct the labels, or give the classes in the columns' "
        "order (classes=, or --class for each)."
    )


def positions_for(decisions: pd.Series | None, classes: Classes | None) -> Classes | None:
    """The classes 0, 1, ..., if the decisions are positions in the list of classes."""
    if decisions is None or classes is None:
        return None
    values, numbered = pd.Series(decisions.dropna().unique()), Classes(range(len(classes)))
    are_names = UNKNOWN not in classes.indices(values)
    return None if are_names or UNKNOWN in numbered.indices(values) else numbered


def _has_width(width: int, classes: int, has_decisions: bool) -> bool:
    if width == 1:
        return classes == 2 or has_decisions
    return width in (classes, pair_count(classes))
