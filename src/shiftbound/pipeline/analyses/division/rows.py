"""The rows behind `division_regret.csv`."""

from dataclasses import dataclass

from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run
from shiftbound.pipeline.tasks.scoring import ScoredSearch


@dataclass(frozen=True)
class DivisionRow(Row):
    run: Run
    division: int
    second_level: int
    search: Task[ScoredSearch]
