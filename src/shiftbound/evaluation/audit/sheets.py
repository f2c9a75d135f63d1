"""The sheets on which a person labels rows: one for each batch, never rewritten."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from shiftbound._support.atomic import write_atomically
from shiftbound._support.errors import InputError
from shiftbound._support.wording import listed, quoted
from shiftbound.data.classes import BLANK, UNKNOWN, Classes
from shiftbound.data.inputs.numbers import read_numbers
from shiftbound.data.inputs.tables import SUFFIXES, read_table
from shiftbound.rendering.table import csv_text

SKIP = "skip"
_PREFIX = "labels-"


def sheet_path(folder: Path, batch: int, suffix: str) -> Path:
    return folder / f"{_PREFIX}{batch + 1}{suffix}"


def copies_of(folder: Path, batch: int) -> list[Path]:
    """A batch's sheet in each format that it was saved in, the newest first."""
    paths = [path for suffix in SUFFIXES if (path := sheet_path(folder, batch, suffix)).is_file()]
    return sorted(paths, key=lambda path: -path.stat().st_mtime_ns)


def strays(folder: Path, batches: int) -> list[Path]:
    """Files that look like sheets, but belong to none of the first `batches`."""
    ours = {path for batch in range(batches) for path in copies_of(folder, batch)}
    return sorted({*folder.glob(f"{_PREFIX}*")} - ours)


def write_sheet(
    path: Path, contents: pd.DataFrame, labels: Sequence[str], classes: Sequence[str]
) -> None:
    """`contents` is indexed by row number."""
    sheet = contents.astype("str").fillna("")
    sheet = sheet.rename(columns={"row": "your_row", "label": "your_label"})
    sheet.insert(0, "label", labels)
    sheet = sheet.rename_axis("row").reset_index()
    if path.suffix == ".xlsx":
        write_atomically(path, _workbook(sheet, classes))
    else:
        write_atomically(path, csv_text(sheet).encode("utf-8-sig"))  # the mark is for Excel


def read_answers(paths: Sequence[Path], rows: Sequence[int], classes: Classes) -> dict[int, int]:
    """By row number, the class of each filled cell in a sheet's copies; `BLANK` for a skip."""
    answers: dict[int, tuple[int, str, Path]] = {}
    for path in paths:
        for row, text in _filled_cells(path, rows):
            index = classes.index(text)
            if index == UNKNOWN:  # a restored CSV guards a label such as -1 with an apostrophe
                index = classes.index(text.removeprefix("'"))
            if index == UNKNOWN and text.casefold() != SKIP:
                raise InputError(
                    f"{path}: the label '{text}' of row {row} is none of the classes "
                    f"{quoted(classes.names, 20)}. Correct it, or write {SKIP}. If it is a class "
                    "that the model lacks, name it with --new-class."
                )
            earlier, spelt, place = answers.setdefault(row, (max(index, BLANK), text, path))
            if earlier != max(index, BLANK):
                raise InputError(
                    f"Row {row} is labelled '{spelt}' in {place}, and '{text}' in {path}. "
                    "Make them agree."
                )
    return {row: index for row, (index, _, _) in answers.items()}


def _filled_cells(path: Path, rows: Sequence[int]) -> Iterator[tuple[int, str]]:
    table = read_table(path)
    written, labels = table.needed("row"), table.needed("label")
    numbers = pd.Series(read_numbers(written, table.decimal).values, written.index)
    texts = labels.astype("str").fillna("").str.strip()
    if missing := sorted({*rows} - {*numbers}):
        raise InputError(
            f"{path} has lost row {listed(missing, 10)}. Put each back, with its number in the "
            f"column 'row'. To pass over a row, write {SKIP} as its label."
        )
    for cell, number, text in zip(written, numbers, texts, strict=True):
        if text and number not in rows:
            which = "a line with no row number" if pd.isna(cell) else f"row {cell}"
            raise InputError(
                f"{path} has the label '{text}' for {which}, which it did not ask for. Remove that "
                "line: only rows that were drawn at random can count."
            )
        if text:
            yield int(number), text


def _workbook(frame: pd.DataFrame, classes: Sequence[str]) -> bytes:
    book = openpyxl.Workbook()
    sheet, choices = book.worksheets[0], book.create_sheet("classes")
    sheet.title, sheet.freeze_panes, choices.sheet_state = "labels", "C2", "hidden"
    for page, lines in (
        (sheet, [frame.columns, *frame.itertuples(index=False)]),
        (choices, [[name] for name in (*classes, SKIP)]),
    ):
        for number, line in enumerate(lines, 1):
            for place, value in enumerate(line, 1):
                if not isinstance(value, str):
                    page.cell(number, place, value)
                elif value:  # as text, even if it starts like a formula
                    page.cell(number, place, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
    for place, (name, column) in enumerate(frame.items(), 1):
        sheet.cell(1, place).font = Font(bold=True)
        shown = [name, *column, *(classes if name == "label" else ())]
        longest = max(len(str(value)) for value in shown)
        sheet.column_dimensions[get_column_letter(place)].width = min(max(longest, 6), 80) + 2
    for cell in sheet["B"][1:]:
        cell.number_format = "@"  # so that 007 or 1-2 stays as it is typed
        cell.fill = PatternFill("solid", fgColor="FFF8DC")
    menu = DataValidation("list", formula1=f"classes!$A$1:$A${len(classes) + 1}", allow_blank=True)
    menu.add(f"B2:B{len(frame) + 1}")
    sheet.add_data_validation(menu)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
