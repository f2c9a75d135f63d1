"""The rows behind Tables 1 and 2 of Chuang et al."""

from dataclasses import dataclass

from shiftbound.pipeline.analyses.proxy_risk.tasks import Detection
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run
from shiftbound.pipeline.tasks.scoring import ScoredSearch


@dataclass(frozen=True)
class ProxyRow(Row):
    run: Run
    candidate: str
    method: str
    search: Task[ScoredSearch]


@dataclass(frozen=True)
class DetectionRow(Row):
    run: Run
    candidate: str
    detection: Task[Detection]
