"""The rows of `table_cases.csv`."""

from dataclasses import dataclass

from shiftbound.pipeline.analyses.table_shifts.tasks import ScoredCases
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row


@dataclass(frozen=True)
class TableCaseRow(Row):
    family: str
    dataset: str
    seed: int
    method: str
    scored: Task[ScoredCases]
