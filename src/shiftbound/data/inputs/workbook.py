"""The sheet of an xlsx workbook that a person sees first."""

import datetime
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from shiftbound._support.errors import InputError
from shiftbound._support.wording import quoted
from shiftbound.data.inputs.header import SEARCHED_ROWS, column_name, header_position, text_frame
from shiftbound.data.inputs.table import Table, plain_name

_LEAST_ROWS = 10
"""A shorter sheet is taken for a cover, if a longer one follows."""


def read_workbook(path: Path) -> Table:
    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        sheet, notes = _chosen_sheet(book, path), []
        if len(book.sheetnames) > 1:
            notes.append(f"{path}: read the sheet '{sheet.title}', of {quoted(book.sheetnames)}.")
        rows, gaps = [], set()
        for number, cells in enumerate(sheet.iter_rows()):
            rows.append([_text(cell.value) for cell in cells])
            # A formula whose stored value is empty text has another data type.
            gaps |= {
                (number, place)
                for place, cell in enumerate(cells)
                if cell.value is None and cell.data_type == "n"
            }
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows]
    first = next(number for number, row in enumerate(rows) if any(row))
    position = first + header_position(rows[first : first + SEARCHED_ROWS])
    uncomputed: dict[str, str] = {}
    for place, cell in _formulas(path, sheet.title, {g for g in gaps if g[0] > position}):
        uncomputed.setdefault(plain_name(column_name(rows[position][place], place)), cell)
    notes += [
        f"{path}, column '{name}': the formula in cell {cell} has no stored value."
        for name, cell in uncomputed.items()
    ]
    frame = text_frame(rows[position], rows[position + 1 :])
    return Table.of(str(path), frame, typed=False, notes=tuple(notes), uncomputed=uncomputed)


def _chosen_sheet(book: Any, path: Path) -> Any:
    lengths = {}
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some writers state a wrong size, which would cut the rows
            filled = (row for row in sheet.values if any(map(_text, row)))
            lengths[sheet] = len([*islice(filled, _LEAST_ROWS)])
    if not any(lengths.values()):
        raise InputError(f"{path} is empty: no visible sheet has any values.")
    return max(lengths, key=lengths.__getitem__)


def _formulas(path: Path, title: str, gaps: set[tuple[int, int]]) -> list[tuple[int, str]]:
    """The column and the address of each gap that holds a formula."""
    if not gaps:
        return []
    with closing(openpyxl.load_workbook(path, read_only=True)) as book:
        sheet = book[title]
        sheet.reset_dimensions()
        return [
            (place, cell.coordinate)
            for number, cells in enumerate(sheet.iter_rows())
            for place, cell in enumerate(cells)
            if cell.data_type == "f" and (number, place) in gaps
        ]


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value).strip()
