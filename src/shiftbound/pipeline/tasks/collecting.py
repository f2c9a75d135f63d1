"""Gather the rows of one kind, and hand them to tables and figures as data frames."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shiftbound.pipeline.artifacts import Array, Artifact


class Entry(NamedTuple):
    """A planned row. Results are named by their positions in a list."""

    labels: list[tuple[str, Any]]
    numbers: int | None
    """The result whose values fill the row's other columns."""
    fits: list[int]
    """The results whose restarts are counted."""


@dataclass(frozen=True)
class Collected(Artifact):
    kind: str
    records: Array
    """JSON, as bytes."""


def collect(kind: str, entries: list[Entry], results: list[dict[str, Any]]) -> Collected:
    records = [record for entry in entries for record in _records(entry, results)]
    return Collected(kind, np.frombuffer(json.dumps(records).encode(), np.uint8))


def _records(entry: Entry, results: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A result with lists gives a record for each of their entries. An empty list is no column."""
    values = {} if entry.numbers is None else results[entry.numbers]
    columns = {name: v for name, v in values.items() if name != "restarts" and v not in ([], {})}
    series = {name: value for name, value in columns.items() if isinstance(value, list)}
    restarts = sum(results[position]["restarts"] for position in entry.fits)
    for entries in zip(*series.values(), strict=True) if series else [()]:
        numbers = columns | dict(zip(series, entries, strict=True))
        yield dict(entry.labels) | numbers | {"restarts": restarts}


class Frames:
    """Collected rows by their class, as in `frames[BoundRow]`."""

    def __init__(self, frames: dict[str, pd.DataFrame]) -> None:
        self._frames = frames

    @classmethod
    def of(cls, collected: Iterable[Collected]) -> Frames:
        return cls({rows.kind: _frame(json.loads(rows.records.tobytes())) for rows in collected})

    def __getitem__(self, row: type) -> pd.DataFrame:
        return self._frames[row.__name__]

    def __contains__(self, row: type) -> bool:
        return row.__name__ in self._frames


def _frame(records: list[dict[str, Any]]) -> pd.DataFrame:
    """A column of nothing but None holds numbers that are not available."""
    frame = pd.DataFrame(records)
    return frame.astype({name: float for name in frame if frame[name].isna().all()})
