"""Planned rows, and the kinds of row that several analyses add to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, cast

from shiftbound.pipeline.artifacts import Artifact, Divergence, Errors
from shiftbound.pipeline.cache.graph import Graph, Task, values_of
from shiftbound.pipeline.tasks.collecting import Collected, Entry, collect
from shiftbound.pipeline.tasks.reading import DomainSummary


@dataclass(frozen=True)
class PairLabels:
    """The columns that say which source and which target a row is about."""

    dataset: str
    family: str
    scenario: str
    source: str
    target: str
    source_half: int
    target_half: int


@dataclass(frozen=True)
class Run(PairLabels):
    """With those, which model and which seeds."""

    model: str
    split_seed: int
    seed: int


@dataclass(frozen=True)
class Row:
    """Each field is a column. A `Run` gives its columns, and one `Task` those of its result.

    A result whose values are lists gives a row for each entry.
    """

    def labels(self) -> Iterator[tuple[str, Any]]:
        for name, value in vars(self).items():
            if isinstance(value, PairLabels):
                yield from vars(value).items()
            elif not isinstance(value, Task):
                yield name, value

    def task(self) -> Task[Artifact] | None:
        return next((value for value in vars(self).values() if isinstance(value, Task)), None)


@dataclass(frozen=True)
class DataRow(Row):
    dataset: str
    domain: str
    digest: str
    note: str
    summary: Task[DomainSummary]


@dataclass(frozen=True)
class SkippedRow(Row):
    pair: PairLabels
    reason: str


@dataclass(frozen=True)
class ModelRow(Row):
    run: Run
    state: Literal["trained", "untrained"]
    errors: Task[Errors]


@dataclass(frozen=True)
class DivergenceRow(Row):
    run: Run
    kind: str
    critics: str
    evaluation: Literal["in_sample", "held_out"]
    divergence: Task[Divergence]


class Rows:
    """A study's planned rows, by class. Each is there once, however many analyses add it."""

    def __init__(self) -> None:
        self._rows: dict[type[Row], dict[Row, tuple[Task[Artifact], ...]]] = defaultdict(dict)
        self.unlabelled: set[Run] = set()
        """The runs whose targets have no labels."""

    def add(self, row: Row, *fits: Task[Artifact]) -> None:
        """The row's `restarts` counts those of its own task, and of `fits`."""
        self._rows[type(row)][row] = fits

    def __getitem__[AnyRow: Row](self, kind: type[AnyRow]) -> list[AnyRow]:
        return cast(list[AnyRow], list(self._rows.get(kind, ())))

    def __contains__(self, kind: type[Row]) -> bool:
        return kind in self._rows

    def __iter__(self) -> Iterator[type[Row]]:
        return iter(self._rows)

    def has_labels(self, run: Run) -> bool:
        return run not in self.unlabelled

    def collected(self, kind: type[Row], graph: Graph) -> Task[Collected]:
        positions: dict[Task[Artifact], int] = {}
        entries = []
        for row, fits in self._rows[kind].items():
            own = row.task()
            tasks = [own, *fits] if own else fits
            counted = [positions.setdefault(task, len(positions)) for task in tasks]
            entries.append(Entry([*row.labels()], counted[0] if own else None, counted))
        return graph.stub(collect)(kind.__name__, entries, values_of([*positions]))
