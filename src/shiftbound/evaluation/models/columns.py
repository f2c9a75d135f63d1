"""Give a model the target's columns as it had the source's."""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.data.inputs.table import plain_names
from shiftbound.evaluation.arrays import as_array, as_frame


def column_names(rows: Any, name: str) -> list[Any] | None:
    """None unless the rows are a frame."""
    if isinstance(rows, pd.DataFrame):
        plain_names(rows.columns, name)  # refuses a name that is there twice
        return [*rows.columns]
    frame = nw.from_native(rows, eager_only=True, pass_through=True)
    return frame.columns if isinstance(frame, nw.DataFrame) else None


def selected(rows: Any, names: list[Any]) -> Any:
    if isinstance(rows, pd.DataFrame):
        return rows[names]
    return nw.from_native(rows, eager_only=True).select(names).to_native()


def fitted_columns(model: Any, rows: Any, name: str) -> Any:
    """A scikit-learn model that was fitted on a frame gets just those columns, in their order."""
    wanted, names = getattr(model, "feature_names_in_", None), column_names(rows, name)
    if wanted is None or names is None or not {*wanted} <= {*names}:
        return rows
    return selected(rows, [*map(str, wanted)])


def in_columns_of(source: Any, rows: Any, name: str) -> Any:
    """`rows`, with those of the source's columns that it has, in the source's order."""
    wanted, names = column_names(source, "X_source"), column_names(rows, name)
    if wanted is not None and names is not None:
        own = dict(zip(plain_names(names, name), names, strict=True))
        pairs = zip(wanted, plain_names(wanted, "X_source"), strict=True)
        found = {column: own[plain] for column, plain in pairs if plain in own}
        chosen = selected(rows, [*found.values()])
        if [*found] == [*found.values()]:
            return chosen
        return as_frame(chosen).set_axis([*found], axis=1)  # type: ignore[union-attr]
    shapes = [tuple(side.shape[1:]) for side in (source, rows) if hasattr(side, "shape")]
    if len(shapes) == 2 and shapes[0] != shapes[1]:
        raise InputError(
            f"Each row of {name} has the shape {shapes[1]}, but the source's have {shapes[0]}."
        )
    if wanted is not None and np.ndim(rows) == 2:
        return pd.DataFrame(as_array(rows), columns=wanted).infer_objects()
    return rows
