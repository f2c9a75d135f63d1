"""Make one table or one figure from collected rows."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support import references
from shiftbound.pipeline.artifacts import Array, Document
from shiftbound.pipeline.tasks.collecting import Collected, Frames
from shiftbound.rendering.table import Table
from shiftbound.settings.study import Figures


@dataclass(frozen=True)
class StoredTable(Document):
    frames: Array
    """The table's tidy and shown frames, as the bytes of JSON."""
    findings: list[str]
    """Its lines in the study's summary."""
    bold: list[tuple[int, int]]

    @classmethod
    def of(cls, table: Table, findings: list[str]) -> StoredTable:
        frames = [
            f if f is None else f.to_dict("split", index=False) for f in (table.tidy, table.shown)
        ]
        content = np.frombuffer(json.dumps(frames).encode(), np.uint8)
        files = by_suffix(table.files())
        return cls(table.name, table.title, table.caption, files, content, findings, [*table.bold])

    def table(self) -> Table:
        tidy, shown = (f and pd.DataFrame(**f) for f in json.loads(self.frames.tobytes()))
        bold = [(row, column) for row, column in self.bold]  # JSON made lists of them
        return Table(self.name, self.title, self.caption, tidy, shown, bold)


def table(name: str, rows: list[Collected], make: str, findings: str | None) -> StoredTable:
    made: Table = references.load(make)(Frames.of(rows))
    _check_name(name, made.name)
    return StoredTable.of(made, list(references.load(findings)(made.tidy)) if findings else [])


def figure(
    name: str,
    rows: list[Collected],
    make: str,
    arguments: list[Any],
    named: dict[str, Any],
    settings: Figures,
) -> Document:
    from shiftbound.rendering.figure import style

    with style(**settings.model_dump()):
        made = references.load(make)(Frames.of(rows), *arguments, **named)
    _check_name(name, made.name)
    return Document(name, made.title, made.caption, by_suffix(made.files()))


def by_suffix(files: Mapping[str, bytes]) -> dict[str, Array]:
    return {
        PurePosixPath(name).suffix: np.frombuffer(content, np.uint8)
        for name, content in files.items()
    }


def _check_name(planned: str, made: str) -> None:
    if planned != made:
        raise ValueError(f"The output planned as '{planned}' calls itself '{made}'.")
