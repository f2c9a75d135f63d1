"""The rows of `audit.csv`."""

from dataclasses import dataclass

from shiftbound.pipeline.analyses.audit.tasks import Rehearsed
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run


@dataclass(frozen=True)
class AuditRow(Row):
    run: Run
    rehearsed: Task[Rehearsed]
