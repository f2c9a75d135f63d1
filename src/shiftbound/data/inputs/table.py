"""A table from any file or frame, before its columns are interpreted."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.wording import listed
from shiftbound.data.inputs.list_columns import with_lists_expanded
from shiftbound.data.inputs.numbers import decimal_mark


@dataclass(frozen=True)
class Table:
    """Named columns. The index of `frame` holds the row numbers that messages use."""

    name: str
    frame: pd.DataFrame
    typed: bool = True
    """Whether the format declares types. In a CSV, digits are numbers; in Parquet, maybe codes."""
    notes: tuple[str, ...] = ()
    uncomputed: Mapping[str, str] = field(default_factory=dict)
    """By column, the first cell of a workbook that has a formula but no stored value."""
    saved_index: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, frame: pd.DataFrame, typed: bool = True, **details: Any) -> Table:
        """Names become lower case, and a column of lists becomes one column per position."""
        frame = frame.set_axis(plain_names(frame.columns, name), axis=1)
        return cls(name, with_lists_expanded(frame), typed, **details)

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, column: object) -> bool:
        return column in self.frame.columns

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.frame), len(self.frame.columns)

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that the table's text shows, for columns whose own cells do not."""
        sample = self.frame.head(200).select_dtypes(["str"]).iloc[:, :200]
        if not re.search(r"\d,\d", " ".join(map(str, sample.to_numpy().ravel()))):
            return None
        marks = {decimal_mark(column.dropna()) for _, column in sample.items()} - {None}
        return marks.pop() if len(marks) == 1 else None

    def with_frame(self, frame: pd.DataFrame) -> Table:
        return replace(self, frame=frame)

    def find(self, given: str | None, usual: Sequence[str], option: str) -> str | None:
        """The column that `option` asked for, or else the one with a usual name."""
        if given:
            for name in (given, plain_name(given)):
                if name in self:
                    return name
            raise InputError(
                f"{option}: {self.name} has no column '{given}'. "
                f"It has: {listed(self.frame.columns, 30)}."
            )
        found = [name for name in usual if name in self]
        if len(found) > 1:
            raise InputError(
                f"{self.name} has the columns {' and '.join(found)}. Choose one with {option}."
            )
        return found[0] if found else None

    def needed(self, column: str) -> pd.Series:
        """A column that the result cannot do without, such as the labels."""
        if column not in self:
            raise InputError(
                f"{self.name} has no column '{column}'. It has: {listed(self.frame.columns, 30)}."
            )
        if column in self.uncomputed:
            raise InputError(
                f"{self.where(column)}: the formula in cell {self.uncomputed[column]} has no "
                "stored value. Open the workbook in a spreadsheet program and save it."
            )
        return self.frame[column]

    def where(self, column: str) -> str:
        return f"{self.name}, column '{column}'"


def plain_name(name: object) -> str:
    return re.sub(r"\s+", "_", str(name).strip()).casefold()


def plain_names(names: Iterable[object], table: str) -> list[str]:
    """Lower case, except for names that only their case tells apart, such as p_a and p_A."""
    written = [str(name).strip() for name in names]
    for name, count in Counter(written).items():
        if count > 1:
            raise InputError(f"{table} has two columns called '{name}'. Rename one.")
    counts = Counter(map(plain_name, written))
    return [plain_name(name) if counts[plain_name(name)] == 1 else name for name in written]
