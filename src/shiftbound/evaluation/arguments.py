"""The arguments that the library's entry points share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.data.inputs.table import Table, plain_name
from shiftbound.evaluation.arrays import as_column, as_frame
from shiftbound.evaluation.assessor import Reading
from shiftbound.evaluation.groups import Grouping
from shiftbound.evaluation.outputs import Told
from shiftbound.evaluation.scores import ScoreKind


def reading_of(
    classes: Sequence[Any] | None,
    logits: bool | None,
    score_kind: ScoreKind | None,
    threshold: float | None,
    features: Sequence[Any],
    ids: Sequence[Any],
) -> Reading:
    if logits is not None and score_kind is not None and logits != (score_kind == "logits"):
        raise InputError(f"logits={logits} contradicts score_kind='{score_kind}'. Give one.")
    if logits is not None and score_kind is None:
        score_kind = "logits" if logits else "probabilities"
    features, ids = ([names] if isinstance(names, str) else names for names in (features, ids))
    return Reading(
        Told(None if classes is None else [*classes], score_kind, threshold), features, ids
    )


def grouping_of(by: Any, source: Any, target: Any) -> Grouping | None:
    """`by` is a column of the target, or one value for each of its rows."""
    if by is None:
        return None
    if np.isscalar(by):
        name, values = str(by), _column(target, by, "the target")
        if values is None:
            raise InputError(f"by: the target has no column '{name}'. Give one value for each row.")
        return Grouping(name, values, _column(source, by, "the source"))
    values = as_column(by, "by")
    if isinstance(by, pd.Series) and isinstance(target, pd.DataFrame | pd.Series):
        is_reordered = by.index.is_unique and by.index.sort_values().equals(
            target.index.sort_values()
        )
        values = values.reindex(target.index) if is_reordered else values
    name = "group" if values.name is None else str(values.name)
    # A band made from a column keeps that column's name, so the values must be the column's too.
    own = _column(target, name, "the target")
    is_column = own is not None and own.astype(object).tolist() == values.astype(object).tolist()
    return Grouping(name, values, _column(source, name, "the source") if is_column else None)


def _column(rows: Any, name: Any, side: str) -> pd.Series | None:
    if (frame := as_frame(rows)) is None:
        return None
    table = Table.of(side, frame)
    found = table.find(None, [plain_name(name)], "by")
    return None if found is None else table.frame[found]
