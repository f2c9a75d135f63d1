"""Tables as people save them: CSV, TSV, Parquet and xlsx."""

import glob
import re
import zipfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")
MAX_BYTES = 8 << 30
_MISSING = ("", "na", "n/a", "nan", "null", "#n/a", "?", "-")
_READ_TEXT = """
    from read_csv(
        ?, all_varchar = true, header = false, comment = '',
        null_padding = true, parallel = false, strict_mode = false, sample_size = -1
    )
"""


def read_table(path: Path) -> pd.DataFrame:
    """Columns are named in lower case, and the index holds each row's number below the header."""
    if not path.stat().st_size:
        raise InputError(f"{path} is empty.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of 8 GiB. Give a random sample of its rows.")
    name, suffix = glob.escape(str(path.resolve())), path.suffix.lower()
    try:
        with duckdb.connect() as database:
            if suffix == ".parquet":
                frame = database.execute("from read_parquet(?)", [name]).df()
            elif suffix == ".xlsx":
                frame = _below_header(pd.read_excel(path, header=None, dtype=str, na_filter=False))
            else:
                frame = _below_header(database.execute(_READ_TEXT, [name]).df())
    except (duckdb.Error, ValueError, zipfile.BadZipFile) as error:
        cause = " ".join(str(error).splitlines()[:3])
        raise InputError(
            f"Cannot read {path} as a UTF-8 or xlsx table with a header: {cause}"
        ) from error
    frame.columns = [plain_name(column) for column in frame.columns]
    if len(repeated := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"{path} has two columns called '{repeated[0]}'. Rename one.")
    if frame.empty:
        raise InputError(f"{path} has no rows below its header.")
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return frame


def plain_name(name: object) -> str:
    return re.sub(r"\s+", "_", str(name).strip()).casefold()


def numbers(column: pd.Series, where: str) -> pd.Series | None:
    """The column as floats, or None if it is not a column of numbers. Blanks become NaN."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "mM":
        return None
    try:
        return column.astype(float)
    except (ValueError, TypeError):
        pass
    text = column.dropna().astype(str).str.strip()
    text = text[~text.str.casefold().isin(_MISSING)]
    if text.str.fullmatch(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?").all() and len(
        commas := text[text.str.contains(",")]
    ):
        if commas.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all():
            raise InputError(
                f"{where}, column '{column.name}', row {commas.index[0]}: '{commas.iloc[0]}' could "
                "have a decimal comma or a thousands separator. Save the numbers with neither."
            )
        text = text.str.replace(",", ".")
    values = pd.to_numeric(text, errors="coerce")
    if values.notna().all():
        return values.reindex(column.index).astype(float)
    looks_numeric = text.str.fullmatch(r"[-+\u2212($€£ ]*\d[\d.,' \u00a0\u202f]*[-%)$€£ ]*")
    if (looks_numeric | values.notna()).mean() > 0.8:
        row = values.index[values.isna()][0]
        raise InputError(
            f"{where}, column '{column.name}', row {row}: '{text[row]}' is not a plain number, "
            "in a column of numbers. Correct it, or leave the cell empty."
        )
    return None


def _below_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop empty rows and columns, and any title above the first row that is nearly full."""
    cells = cells.apply(lambda column: column.astype("str").str.strip()).replace("", None)
    cells = cells.dropna(how="all").dropna(how="all", axis=1)
    filled = cells.head(20).notna().sum(axis=1).to_numpy()
    # One blank is allowed in a header: pandas leaves the name of its index empty.
    usual = np.sort(filled)[len(filled) * 3 // 4]
    header = int((filled >= min(max(2, usual - 1), usual)).argmax())
    if pd.isna(cells.iloc[header, -1]) and (row := cells.iloc[header + 1 :, -1].notna()).any():
        raise InputError(f"row {row.argmax() + 1} has more cells than the header")
    names = [f"unnamed_{i}" if pd.isna(name) else name for i, name in enumerate(cells.iloc[header])]
    return cells.iloc[header + 1 :].set_axis(names, axis=1)
