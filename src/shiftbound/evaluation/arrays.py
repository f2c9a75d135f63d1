"""NumPy arrays and pandas objects from whatever holds the user's rows."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from shiftbound._support.errors import InputError

MAX_ROWS = 10_000_000


def is_tensor(values: object) -> bool:
    torch = sys.modules.get("torch")  # whoever has a tensor has imported it
    return bool(torch) and isinstance(values, torch.Tensor)  # type: ignore[union-attr]


def as_array(values: Any) -> NDArray[Any]:
    if is_tensor(values):
        values = values.detach().cpu().to_dense()
        return np.asarray(values.float() if "bfloat16" in str(values.dtype) else values)
    if isinstance(values, list | tuple) and len(values) and is_tensor(values[0]):
        return np.array([as_array(value) for value in values])
    if (frame := as_frame(values)) is not None:
        if all(dtype.kind in "biuf" for dtype in frame.dtypes) and frame.dtypes.nunique() > 1:
            return np.asarray(frame.to_numpy(float, na_value=np.nan))
        values = frame.to_numpy()
    return np.asarray(values.toarray() if sparse.issparse(values) else values)


def as_frame(values: Any) -> pd.DataFrame | None:
    """A pandas, polars or pyarrow table, or a record array, as pandas. None for anything else."""
    if isinstance(values, pd.DataFrame):
        return values
    if isinstance(values, np.ndarray):
        return pd.DataFrame(values) if values.dtype.names else None
    frame = nw.from_native(values, eager_only=True, pass_through=True)
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else None


def as_column(values: Any, name: str) -> pd.Series:
    """One value per row. A pandas object keeps its index."""
    if isinstance(values, pd.Series):
        return values if not (len(values) and is_tensor(values.iloc[0])) else values.map(as_array)
    if (frame := as_frame(values)) is not None and frame.shape[1] == 1:
        return frame.iloc[:, 0]
    if isinstance(values, pd.api.extensions.ExtensionArray | pd.Index):
        return pd.Series(values)
    is_plain = isinstance(values, list | tuple) and not (len(values) and is_tensor(values[0]))
    array = np.array(values, object) if is_plain else as_array(values)
    if not array.ndim or array.size != len(array):
        raise InputError(f"{name} must be one class per row, not of the shape {array.shape}.")
    return pd.Series(
        array.ravel(), dtype=object if array.dtype.kind == "S" else None
    ).infer_objects()


def row_count(rows: Any, name: str) -> int:
    if isinstance(rows, str | Path):
        raise InputError(
            f"{name} is a path or one text. Give the rows; `shiftbound estimate` reads files."
        )
    if isinstance(rows, Mapping) and rows:
        rows = next(iter(rows.values()))
    try:
        count: int = rows.shape[0] if hasattr(rows, "shape") else len(rows)
    except (TypeError, IndexError) as error:
        raise InputError(
            f"{name} is a {type(rows).__name__}, which has no number of rows. "
            "Give an array, a table or a list."
        ) from error
    if count > MAX_ROWS:
        raise InputError(
            f"{name} has {count:,} rows; the limit is {MAX_ROWS:,}. Give a random sample."
        )
    return count


def same_length(least: int, name: str, **parts: Any) -> int:
    counts = {part: row_count(values, name) for part, values in parts.items() if values is not None}
    if len(set(counts.values())) > 1:
        raise InputError(f"The parts of {name} have different numbers of rows: {counts}.")
    if (count := max(counts.values(), default=0)) < least:
        raise InputError(f"There are {count} rows in {name}. At least {least} are needed.")
    return count


def take(rows: Any, positions: Any) -> Any:
    """Some rows of a pandas object or an array."""
    return rows.iloc[positions] if isinstance(rows, pd.DataFrame | pd.Series) else rows[positions]


def shuffled(rows: int, seed: int) -> NDArray[np.int64]:
    return np.random.default_rng(seed).permutation(rows)
