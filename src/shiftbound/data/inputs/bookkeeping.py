"""Columns that name or date a row. As features, they would make every new batch look shifted."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shiftbound.data.inputs.dates import holds_dates

_IDENTIFIER = re.compile(
    r"(.*[-_.])?(id|uuid|guid)|id_.*|index|idx|row|row_number|rownames|file|file_?name|path"
    r"|unnamed.*|__index_level_\d+__|level_0|__null_dask_index__|_c0"
)
_IDENTIFIER_IF_UNIQUE = re.compile(r".*(id|key|[_.](no|nr|num|number|ref))|no|nr|number|#")
_TIME = re.compile(r"(.*_)?(date|datetime|timestamp|ts)|time|week|month|(created|updated)_at")
_UNIX_SECONDS = (6e8, 2.5e9)
"""From 1989 to 2049."""
_EARLIEST_DAY, _LATEST_DAY = 19_000_101, 20_991_231
_LEAST_ROWS = 10


def plain_measurements(sample: pd.DataFrame) -> set[str]:
    """Columns of numbers that are plainly neither IDs nor times, found for all at once."""
    numbers = sample.head(100).select_dtypes(["number", "bool"], exclude="timedelta")
    values = np.sort(numbers.to_numpy(np.float64, na_value=np.nan), axis=0)
    with np.errstate(invalid="ignore"):
        unlike_ids = (values % 1 > 0).any(0) | (np.diff(values, axis=0) == 0).any(0)
    unlike_times = (values < _EARLIEST_DAY).any(0)
    return {
        name
        for name in numbers.columns[unlike_ids & unlike_times]
        if not (_IDENTIFIER.fullmatch(name) or _TIME.fullmatch(name))
    }


def is_time(name: str, values: pd.Series, numbers: NDArray[np.float64] | None) -> bool:
    """`values` is a sample with none missing; `numbers` is the same, if they are all numbers."""
    if _TIME.fullmatch(name):
        return True
    if numbers is None:
        return holds_dates(values)
    if len(numbers) < _LEAST_ROWS:
        return False
    least, most = numbers.min(), numbers.max()
    if least >= _EARLIEST_DAY and most <= _LATEST_DAY:
        days = pd.to_datetime(numbers.astype(int).astype(str), format="%Y%m%d", errors="coerce")
        return bool(days.notna().all())
    units = (1, 1e3, 1e6, 1e9)
    return any(
        least / unit >= _UNIX_SECONDS[0] and most / unit <= _UNIX_SECONDS[1] for unit in units
    )


def is_identifier(name: str, values: pd.Series, numbers: NDArray[np.float64] | None) -> bool:
    """By its name, or as a counter or a code that no two rows share. Arguments as for `is_time`."""
    if _IDENTIFIER.fullmatch(name):
        return True
    if len(values) < _LEAST_ROWS or (numbers is not None and (numbers != numbers.round()).any()):
        return False
    if not values.is_unique:
        return False
    if _IDENTIFIER_IF_UNIQUE.fullmatch(name):
        return True
    if numbers is None:
        return bool(values.astype("str").str.fullmatch(r"\S*\d\S*").all())
    steps = np.diff(numbers)
    # Measurements this close together would not all differ.
    crowded = len(numbers) >= 30 and np.ptp(numbers) < len(numbers) ** 2 / 30
    return bool(crowded or (steps > 0).all() or (steps < 0).all())
