"""Features of a table: its numbers as they are, then its words and categories, hashed."""

import re
import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shiftbound._support.errors import InputError
from shiftbound.data.tables import numbers

_BUCKETS = 2048


def table_features(
    frame: pd.DataFrame, where: str, numeric: Sequence[object] | None = None
) -> tuple[NDArray[np.float32], list[object]]:
    """The matrix, and the names of the columns of numbers with which it starts.

    Give `numeric` to treat the columns as another table's were. Nothing is fitted, so no row
    affects another. Missing numbers are NaN.
    """
    parsed = {name: numbers(frame[name], where) for name in (frame if numeric is None else numeric)}
    if numeric is not None and (words := [name for name in numeric if parsed[name] is None]):
        raise InputError(
            f"{where}: the column '{words[0]}' has text, but the source's has numbers."
        )
    values = {name: column for name, column in parsed.items() if column is not None}
    textual = [name for name in frame if name not in values]
    matrix = np.zeros((len(frame), len(values) + _BUCKETS * bool(textual)), np.float32)
    for position, column in enumerate(values.values()):
        matrix[:, position] = column
    for name in textual:
        for row, text in enumerate(frame[name].astype("str").fillna("")):
            tokens = set(re.findall(r"[\w+#-]+", text.casefold())) or {text.strip()}
            buckets = [
                len(values) + zlib.crc32(f"{name} {token}".encode()) % _BUCKETS for token in tokens
            ]
            # Two different categories are then as far apart as two standardised numbers.
            matrix[row, buckets] += len(tokens) ** -0.5
    return matrix, list(values)
