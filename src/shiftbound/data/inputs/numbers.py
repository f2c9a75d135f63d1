"""Numbers as people write them: 1,234.50, 1.234,50, 12%, $3, (4.20), TRUE."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from shiftbound.data.spellings import MISSING

UNIT = r"[%$€£¥₹]|\b(?:usd|eur|gbp|chf)\b"
_SPACERS = "[ \u00a0\u202f\u2019']"
_GROUPED = {
    ".": r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?",
    ",": r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?",
}
_FRACTION = r"[-+]?\d*{}\d+(e[-+]?\d+)?"
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float64]
    """NaN where the cell is empty or unread."""
    unread: NDArray[np.bool_]
    """Cells that hold something other than a number."""
    ambiguous: str | None = None
    """A cell such as 1,234, read as thousands though nothing ruled out a decimal comma."""


def is_missing(text: pd.Series) -> NDArray[np.bool_]:
    return np.asarray(text.isna() | text.str.strip().str.lower().isin(MISSING))


def read_numbers(column: pd.Series, decimal: str | None = None) -> Numbers:
    """`decimal` is the mark to assume if the column's own cells do not show one."""
    none = np.zeros(len(column), bool)
    if column.dtype.kind in "biuf":
        return Numbers(column.to_numpy(np.float64, na_value=np.nan), none)
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        return Numbers(column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan), none)
    text = column.astype("str")
    if decimal != ",":
        with suppress(pa.ArrowInvalid):  # plain numbers, the usual case, many times faster
            plain = pa.array(text).cast(pa.float64())
            return Numbers(plain.to_numpy(zero_copy_only=False), none)
    codes, distinct = pd.factorize(text, use_na_sentinel=False)
    cells = pd.Series(distinct, dtype="str")
    bare = _bare(cells)
    mark = _mark_shown(bare) or decimal
    in_doubt = cells[bare.str.fullmatch(_EITHER) & bare.str.contains(",")]
    separator = "." if mark == "," else ","
    bare = bare.mask(
        bare.str.fullmatch(_GROUPED[mark or "."]), bare.str.replace(separator, "", regex=False)
    )
    bare = bare.str.replace(",", ".", regex=False) if mark == "," else bare
    readable = bare.str.fullmatch(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)")
    values = bare.where(readable).astype(np.float64).to_numpy()
    values = np.where(cells.str.contains("%", regex=False), values / 100, values)
    unread = np.isnan(values) & ~is_missing(cells) & np.asarray(bare != "none")
    ambiguous = str(in_doubt.iloc[0]) if mark is None and len(in_doubt) else None
    return Numbers(values[codes], unread[codes], ambiguous)


def decimal_mark(text: pd.Series) -> str | None:
    """The mark that a column of numbers uses, if it is one and any cell leaves no doubt."""
    bare = _bare(text)
    return _mark_shown(bare) if bare.str.fullmatch(r"[-+\d.,e]+").mean() > 0.8 else None


def _mark_shown(bare: pd.Series) -> str | None:
    clear = bare[~bare.str.fullmatch(_EITHER)]
    votes = {
        mark: int(clear.str.fullmatch(f"{_FRACTION.format(f'[{mark}]')}|{grouped}").sum())
        for mark, grouped in _GROUPED.items()
    }
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _bare(cells: pd.Series) -> pd.Series:
    """Without units, spacers and the accountant's ways of writing a minus."""
    bare = cells.str.lower().str.replace(UNIT, "", regex=True).str.strip()
    bare = bare.str.replace("\u2212", "-").str.replace(
        r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", regex=True
    )
    spaced = bare.str.fullmatch(f"[-+']? ?\\d{{1,3}}({_SPACERS}?\\d{{3}})*([.,]\\d*)?")
    bare = bare.mask(spaced, bare.str.replace(_SPACERS, "", regex=True))
    return bare.replace({"true": "1", "false": "0"})
