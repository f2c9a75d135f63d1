"""What each feature column holds. It is settled on the source, and every other table follows."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from shiftbound._support.wording import counted, listed
from shiftbound.data.inputs.bookkeeping import is_identifier, is_time, plain_measurements
from shiftbound.data.inputs.numbers import UNIT, Numbers, is_missing, read_numbers
from shiftbound.data.inputs.table import Table
from shiftbound.data.spellings import MISSING, loose_spelling

Kind = Literal["number", "category", "text", "time", "identifier", "empty"]
FEATURE_KINDS: tuple[Kind, ...] = ("number", "category", "text")
_SAMPLE_ROWS = 5000
_MOSTLY = 0.8
_LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Schema:
    kinds: Mapping[str, Kind]

    @classmethod
    def of(cls, table: Table, features: Collection[str] = (), ids: Collection[str] = ()) -> Schema:
        """`features` and `ids` name columns whose role is not to be worked out."""
        sample = table.frame.iloc[:: max(1, len(table) // _SAMPLE_ROWS)]
        measurements = plain_measurements(sample)
        kinds: dict[str, Kind] = {}
        for name in sample.columns:
            if name in ids or (name in table.saved_index and name not in features):
                kinds[name] = "identifier"
            elif name in measurements:
                kinds[name] = "number"
            else:
                values = _present(sample[name])
                values = _present(table.frame[name]).head(_SAMPLE_ROWS) if values.empty else values
                kinds[name] = _kind(table, values, name in features)
        return cls(kinds)

    def named(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    @property
    def features(self) -> list[str]:
        return self.named(*FEATURE_KINDS)

    def only(self, names: Collection[str]) -> Schema:
        return Schema({name: kind for name, kind in self.kinds.items() if name in names})

    def settle(self, table: Table) -> tuple[pd.DataFrame, list[str]]:
        """The feature columns as float, `category` or `str`, and notes on any surprise."""
        frame = table.frame[self.features].reset_index(drop=True)
        types, numbers = frame.dtypes, self.named("number")
        notes: list[str] = []
        matrix = np.empty((len(frame), len(numbers)), np.float32, order="F")
        for place, name in enumerate(numbers):
            found = read_numbers(frame[name], None if types[name].kind in "biuf" else table.decimal)
            notes += _doubts(table, name, found)
            matrix[:, place] = np.where(np.abs(found.values) < _LARGEST, found.values, np.nan)
        words = {name: _categories(frame[name]) for name in self.named("category")}
        words |= {name: _texts(frame[name]) for name in self.named("text")}
        parts = pd.DataFrame(matrix, columns=numbers, copy=False), pd.DataFrame(words, frame.index)
        settled = pd.concat(parts, axis=1)
        if len(empty := settled.columns[settled.isna().all()]):
            notes.append(f"Empty throughout {table.name}: {listed(empty)}.")
        return settled, notes

    def describe(self) -> Iterator[str]:
        plurals = {"number": "numbers", "category": "categories", "text": "text"}
        parts = [
            f"{listed(names)} ({plurals[kind]})"
            for kind in FEATURE_KINDS
            if (names := self.named(kind))
        ]
        yield f"Features: {'; '.join(parts) or 'none'}."
        if aside := self.named("identifier", "time"):
            yield f"Kept out of the features: {listed(aside)}."
        if empty := self.named("empty"):
            yield f"Empty in the source, so left out: {listed(empty)}."


def _present(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        column = column.dropna().infer_objects()
    return column[~is_missing(column)] if column.dtype == "str" else column.dropna()


def _kind(table: Table, values: pd.Series, is_feature: bool) -> Kind:
    if values.empty:
        return "empty"
    name, numbers = str(values.name), _as_numbers(table, values)
    if is_feature:
        if values.dtype.kind == "M":
            return "number"
    else:
        whole = None if numbers is None or numbers.unread.any() else numbers.values
        if is_time(name, values, whole):
            return "time"
        if is_identifier(name, values, whole):
            return "identifier"
    if numbers is not None:
        return "number"
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "category"
    distinct = pd.Series(values.astype("str").unique(), dtype="str")
    has_phrases = distinct.str.strip().str.contains(r"\s").mean() > 0.5
    return "text" if has_phrases and len(distinct) > min(100, len(values) / 5) else "category"


def _as_numbers(table: Table, values: pd.Series) -> Numbers | None:
    """The values as numbers, unless they are better taken as codes or words."""
    if values.dtype.kind in "biufm":
        return read_numbers(values)
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype.kind == "M":
        return None
    text = values.astype("str")
    # No dtype can declare a unit or a decimal comma, so there `str` does not mean a code.
    formatted = text.str.lower().str.contains(f"{UNIT}|\\d,\\d").any()
    if table.typed and values.dtype != object and not formatted:
        return None
    if text.str.fullmatch(r"0\d+").any():
        return None
    found = read_numbers(text, table.decimal)
    read = found.values[np.isfinite(found.values)]
    if len(read) < _MOSTLY * len(text):
        return None
    has_codes = text[found.unread].str.fullmatch(r"\S*\d\S*").any()
    are_levels = len(np.unique(read)) < 20 or (has_codes and np.mean(read % 1 == 0) > _MOSTLY)
    return None if found.unread.any() and are_levels else found


def _texts(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    return text.mask(is_missing(text)).str.strip()


def _categories(column: pd.Series) -> pd.Categorical:
    codes, values = pd.factorize(column.array)
    places: dict[str, int] = {}
    merged = [
        -1 if spelling in MISSING else places.setdefault(spelling, len(places))
        for spelling in map(loose_spelling, values.tolist())
    ]
    names = pd.Index([*places], dtype=object)
    return pd.Categorical.from_codes(np.array([*merged, -1])[codes], names, validate=False)


def _doubts(table: Table, name: str, found: Numbers) -> Iterator[str]:
    if found.unread.any():
        first = int(found.unread.argmax())
        yield (
            f"{table.where(name)}: {counted(int(found.unread.sum()), 'cell')} with no number, such "
            f"as '{table.frame[name].iloc[first]}' in row {table.frame.index[first]}, "
            "taken as missing."
        )
    if found.ambiguous:
        yield (
            f"{table.where(name)}: the comma in '{found.ambiguous}' was taken to separate "
            "thousands. If it is a decimal comma, save the numbers with a point."
        )
