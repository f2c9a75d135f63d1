"""NumPy arrays from whatever holds the user's numbers."""

import sys
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from shiftbound._support.errors import InputError
from shiftbound.data.tables import numbers
from shiftbound.features.standardising import Standardiser
from shiftbound.features.tabular import table_features

MAX_COLUMNS = 4096
MAX_ROWS = 10_000_000


def as_array(values: Any) -> NDArray[Any]:
    torch = sys.modules.get("torch")  # whoever has a tensor has imported it
    if torch and isinstance(values, torch.Tensor):
        values = values.detach().cpu().to_dense()
        values = values.float() if values.dtype == torch.bfloat16 else values
    return np.asarray(values.toarray() if sparse.issparse(values) else values)


def row_count(rows: Any, name: str) -> int:
    count: int = rows.shape[0] if hasattr(rows, "shape") else len(rows)
    if count > MAX_ROWS:
        raise InputError(
            f"{name} has {count:,} rows; the limit is {MAX_ROWS:,}. Give a random sample."
        )
    return count


def with_columns_of(source: Any, rows: Any, name: str) -> Any:
    """`rows`, checked to have the source's columns, and if they are named, in the same order."""
    if isinstance(source, pd.DataFrame) and isinstance(rows, pd.DataFrame):
        if missing := [column for column in source if column not in rows]:
            raise InputError(
                f"{name} lacks the source's columns {missing}. Add them, or leave them out of both."
            )
        return rows[source.columns]
    shapes = [
        tuple(side.shape[1:]) if hasattr(side, "shape") else np.shape(side[0])
        for side in (source, rows)
    ]
    if shapes[0] != shapes[1]:
        raise InputError(
            f"Each row of {name} has the shape {shapes[1]}, but the source's have {shapes[0]}."
        )
    return (
        pd.DataFrame(as_array(rows), columns=source.columns)
        if isinstance(source, pd.DataFrame)
        else rows
    )


class FeatureMap:
    """Fitted on the source, it turns rows of any kind into a finite, scaled matrix."""

    def __init__(self, source: Any) -> None:
        self._numeric: list[object] | None = None
        self._kept: NDArray[Any] | slice = slice(None)
        matrix = self._matrix(source, "the source")
        if matrix.shape[1] > MAX_COLUMNS or self._numeric is not None:
            spread = _variance(matrix)
            spread[: len(self._numeric or ())] = np.inf
            widest = np.argsort(-spread, kind="stable")[
                : min(MAX_COLUMNS, max(1, np.sum(spread > 0)))
            ]
            self._kept = np.sort(widest)
        has_words = self._numeric is not None and len(self._numeric) < matrix.shape[1]
        dense = as_array(
            matrix[:5000][:, self._kept] if sparse.issparse(matrix) else matrix[:, self._kept]
        )
        self._standardise = Standardiser(dense, len(self._numeric or ()) if has_words else None)

    def __call__(self, rows: Any, name: str) -> NDArray[np.float32]:
        return self._standardise(as_array(self._matrix(rows, name)[:, self._kept]))

    def _matrix(self, rows: Any, name: str) -> Any:
        if sparse.issparse(rows):
            return sparse.csr_array(rows, dtype=np.float32)
        if not isinstance(rows, pd.DataFrame):
            texts = isinstance(rows, list | tuple) and isinstance(rows[0], str)
            array = np.array(rows, object) if texts else as_array(rows)
            array = array.reshape(len(array), -1)
            if array.dtype.kind in "biuf":
                return array.astype(np.float32, copy=False)
            rows = pd.DataFrame(array)
        rows = rows.select_dtypes(exclude=["datetime", "datetimetz", "timedelta"])
        rows, self._numeric = settled(rows, name, self._numeric)
        return table_features(rows)[0]


def settled(
    frame: pd.DataFrame, where: str, numeric: list[object] | None = None
) -> tuple[pd.DataFrame, list[object]]:
    """The frame with columns of floats or text, and the names of the former."""
    parsed = {name: numbers(frame[name], where) for name in (frame if numeric is None else numeric)}
    if numeric is not None and (words := [name for name in numeric if parsed[name] is None]):
        raise InputError(
            f"{where}: the column '{words[0]}' has text, but the source's has numbers."
        )
    values = {name: column for name, column in parsed.items() if column is not None}
    columns = {name: values.get(name, frame[name].astype("str")) for name in frame}
    return pd.DataFrame(columns), list(values)


def _variance(matrix: Any) -> NDArray[Any]:
    rows = matrix if sparse.issparse(matrix) else np.nan_to_num(matrix[:: -(-len(matrix) // 5000)])
    return np.asarray((rows * rows).mean(0) - rows.mean(0) ** 2, float)
