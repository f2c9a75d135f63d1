"""CSV and its kin. Every line becomes part of a row, or the file is refused."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.data.inputs.header import (
    NUMBER,
    SEARCHED_ROWS,
    header_position,
    numbers_at,
    text_frame,
)

_SEPARATORS = ("\t", ";", "|", ",")
_NEARBY_LINES = 20
_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def reader(self, lines: Sequence[str], start: int = 0, strict: bool = False) -> Any:
        return csv.reader(
            map(lines.__getitem__, range(start, len(lines))),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )


def read_delimited(text: str, name: str) -> pd.DataFrame:
    """All columns are text. Messages count lines as an editor does."""
    csv.field_size_limit(2**31 - 1)  # by default, a cell over 128 KiB is an error
    lines = [*io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")]
    first = next((place for place, line in enumerate(lines) if line.strip(' \t\r\n,;|"')), None)
    if first is None:
        raise InputError(f"{name} is empty.")
    standard = _Dialect(_separator(lines, first))
    if lines[first].startswith("'") and lines[first].rstrip().endswith("'"):
        standard = replace(standard, quote="'")
    try:
        return _read(lines, first, standard, name)
    except InputError as error:
        refusal = error
    for mark, dialect in (
        ("\\", replace(standard, escape="\\")),
        ("'", replace(standard, quote="'")),
    ):
        if mark in text and _is_regular(lines, first, dialect):
            return _read(lines, first, dialect, name)
    raise refusal


def _separator(lines: list[str], first: int) -> str:
    """The one under which most of the first rows, the header among them, are equally long."""
    head = [line.strip() for line in lines[first : first + 200] if line.strip()]
    one_name = not any(separator in head[0] for separator in _SEPARATORS)
    if one_name and all(map(NUMBER.fullmatch, head[1:])):  # any commas are decimal commas
        return _NO_SEPARATOR

    def widths(separator: str) -> Counter[int]:
        rows = islice(_Dialect(separator).reader(head), 200)
        return Counter(len(row) for row in rows)

    support = {}
    for separator in _SEPARATORS:
        found = widths(separator)
        width, count = found.most_common(1)[0]
        support[separator] = count / found.total() if width > 1 else 0
    best = max(support, key=support.__getitem__)
    if support[best]:
        return best
    if not one_name:  # the rows are shorter than the header
        return max(_SEPARATORS, key=head[0].count)
    has_numbers = any(map(NUMBER.fullmatch, head[-1].split()))
    return " " if has_numbers and 1 not in widths(" ") else _NO_SEPARATOR


def _read(lines: list[str], first: int, dialect: _Dialect, name: str) -> pd.DataFrame:
    reader = dialect.reader(lines, first)
    head = [(row, reader.line_num) for row in islice(reader, SEARCHED_ROWS)]
    position = header_position([row for row, _ in head])
    header, start = head[position][0], first + head[position][1]
    if header[0].startswith("# "):  # numpy.savetxt writes its header as a comment
        header = [header[0][2:], *header[1:]]
    elif header[0] == "#" and dialect.separator == " ":
        header = header[1:]
    if _has_row_names(head, dialect, lines[start : start + 1]):
        header, start = ["", *head[0][0]], first + head[0][1]
    return text_frame(header, _rows(lines, start, dialect, header, name))


def _has_row_names(head: list[tuple[list[str], int]], dialect: _Dialect, line: list[str]) -> bool:
    """R's write.table gives the header one cell fewer than the rows, whose names it quotes."""
    header, *rows = (row for row, _ in head if row)
    longer = all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows)
    return longer and len(header) > 1 and line[:1] != [] and line[0].startswith(dialect.quote)


def _rows(
    lines: list[str], start: int, dialect: _Dialect, header: list[str], name: str
) -> Iterator[list[str]]:
    width = len(header)
    for line, cells in _records(lines, start, dialect, width, name):
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                raise InputError(
                    f"{name}, line {line + 1}: the row has more cells than the header. "
                    "Put quotes around a cell that holds the separator."
                )
            cells = (cells + [""] * width)[:width]
        if cells != header or width == 1:  # files that were joined repeat their header
            yield cells


def _records(
    lines: list[str], position: int, dialect: _Dialect, width: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. A quote that would swallow other rows is an ordinary letter."""
    while position < len(lines):
        start, reader = position, dialect.reader(lines, position, strict=True)
        try:
            for cells in reader:
                end = start + reader.line_num
                joined = range(position, end)
                if len(joined) > 1 and _are_rows(
                    lines, joined, dialect.separator, width, len(cells)
                ):
                    break
                yield position, cells
                position = end
            else:
                return
        except csv.Error:
            pass
        cells = lines[position].rstrip("\r\n").split(dialect.separator)
        if len(cells) != width:
            raise InputError(
                f"{name}, line {position + 1}: a quote opens a cell but does not close it. "
                'Remove it, or write a quote inside a quoted cell as "".'
            )
        yield position, cells
        position += 1


def _are_rows(lines: list[str], joined: range, separator: str, width: int, cells: int) -> bool:
    """Whether lines that a quote joins into one row of so many `cells` are each a row.

    Prose can have just as many commas on every line, but then no column of numbers runs through it.
    Two lines can fit by chance, so the lines around them must need no quotes either.
    """
    nearby = lines[max(joined.start - _NEARBY_LINES, 0) : joined.stop + _NEARBY_LINES]
    rows = [lines[place].split(separator) for place in joined if lines[place].strip()]
    if width < 2 or any(len(row) != width for row in rows):
        return False
    if separator == "\t" or cells != width:
        return True
    share_numbers = bool(set.intersection(*({*numbers_at(row)} for row in rows)))
    counts = {line.count(separator) for line in nearby if line.strip()}
    return share_numbers and (len(rows) > 2 or len(counts) == 1)


def _is_regular(lines: list[str], first: int, dialect: _Dialect) -> bool:
    try:
        return len({len(row) for row in dialect.reader(lines, first, strict=True) if row}) == 1
    except csv.Error:
        return False
