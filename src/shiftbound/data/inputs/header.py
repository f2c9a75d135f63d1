"""From the rows of a sheet or a text file to named columns of text."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SEARCHED_ROWS = 60
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?%?")
_CELLS_AT_ONCE = 1_000_000


def header_position(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is about as full as the table's. Any above it are titles."""
    filled = [[place for place, cell in enumerate(row) if cell.strip()] for row in rows]
    used = [places for places in filled if places]
    usual = int(np.quantile([len(places) for places in used], 0.75, method="higher"))
    last = int(np.quantile([places[-1] for places in used], 0.75, method="higher"))

    def is_header(places: list[int]) -> bool:
        # The columns of a saved index have no names.
        lacks_first = len(places) >= max(usual - 2, usual / 2) and places[-1] >= last
        return len(places) >= min(usual, max(usual - 1, 4)) or lacks_first

    position = next(position for position, places in enumerate(filled) if is_header(places))
    above = [earlier for earlier in range(position) if len(filled[earlier]) > 1]
    below = [numbers_at(row) for row in rows[position + 1 :]]
    # A row with numbers where the rows below have them is data, under a header that is too short.
    if above and (numbers := numbers_at(rows[position])) and numbers in below:
        return above[-1]
    return position


def numbers_at(row: Sequence[str]) -> list[int]:
    return [place for place, cell in enumerate(row) if NUMBER.fullmatch(cell.strip())]


def text_frame(header: Sequence[str], rows: Iterable[Sequence[str]]) -> pd.DataFrame:
    """Rows have the header's length. Empty rows, and empty columns with no name, are dropped."""
    width, rows, blocks = len(header), iter(rows), []
    while block := [*islice(rows, max(1, _CELLS_AT_ONCE // width))]:
        cells = pc.utf8_trim_whitespace(pa.array([*chain.from_iterable(block)], pa.large_string()))
        empty = pc.equal(cells, "")
        starts = width * np.flatnonzero(~np.asarray(empty).reshape(-1, width).all(1))
        cells = pc.if_else(empty, None, cells)
        blocks.append([cells.take(starts + place) for place in range(width)])
    names, columns = [], []
    for place, name in enumerate(header):
        column = pa.chunked_array([block[place] for block in blocks], pa.large_string())
        if name.strip() or column.null_count < len(column):
            names.append(column_name(name, place))
            columns.append(column)
    return (
        pa.table(columns, names=[*map(str, range(len(names)))]).to_pandas().set_axis(names, axis=1)
    )


def column_name(cell: str, place: int) -> str:
    return cell.strip() or f"unnamed_{place}"
