"""Columns whose cells are lists or mappings: embeddings, and scores by class."""

import numpy as np
import pandas as pd

_PRINTED_LIST = r"\[[-+.,eE\d\s]*\d[-+.,eE\d\s]*\]"


def with_lists_expanded(frame: pd.DataFrame) -> pd.DataFrame:
    """Lists of numbers of one length become `name_0`, `name_1`, ... Other lists become text."""
    candidates = [
        name
        for name, dtype in frame.dtypes.items()
        if dtype.kind in "Oc" and not isinstance(dtype, pd.CategoricalDtype)
    ]
    expanded = {name: wide for name in candidates if (wide := _expand(frame[name])) is not None}
    if not expanded:
        return frame
    wider = pd.concat([expanded.get(name, frame[name]) for name in frame.columns], axis=1)
    return wider.loc[:, ~wider.columns.duplicated()]


def _expand(column: pd.Series) -> pd.DataFrame | None:
    present = column.notna().to_numpy()
    if not present.any():
        return None
    first = column.iloc[present.argmax()]
    if isinstance(first, dict):
        cells = [cell if isinstance(cell, dict) else {} for cell in column]
        fields = pd.json_normalize(cells).set_axis(column.index).add_prefix(f"{column.name}.")
        return with_lists_expanded(fields)
    if isinstance(first, str) and first.startswith("["):
        text = column[present].astype("str")
        if not text.str.fullmatch(_PRINTED_LIST).all():
            return None
        lists = [cell[1:-1].replace(",", " ").split() for cell in text]
    elif isinstance(first, list | tuple | np.ndarray):
        lists = column[present].tolist()
    elif column.dtype.kind == "c" or (column.dtype == object and _has_odd_cells(column)):
        return column.map(str, na_action="ignore").astype("str").to_frame()
    else:
        return None
    try:
        values = np.array(lists, np.float32).reshape(len(lists), -1)
    except TypeError, ValueError:  # of several lengths, or of words
        words = np.full(len(column), None, object)
        words[present] = [" ".join(map(str, np.ravel(np.array(cell, object)))) for cell in lists]
        return pd.DataFrame({column.name: words}, column.index, dtype="str")
    matrix = np.full((len(column), values.shape[1]), np.nan, np.float32)
    matrix[present] = values
    return pd.DataFrame(matrix, column.index, copy=False).add_prefix(f"{column.name}_")


def _has_odd_cells(column: pd.Series) -> bool:
    """Such as sets or bytes, which are neither numbers nor text."""
    return any(kind is bytes or kind.__hash__ is None for kind in {*map(type, column)})
