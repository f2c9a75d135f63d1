"""The rows of `early_stopping.csv`: one for each checkpoint."""

from dataclasses import dataclass

from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run
from shiftbound.pipeline.tasks.scoring import ScoredSearch


@dataclass(frozen=True)
class CheckpointRow(Row):
    run: Run
    search: Task[ScoredSearch]
