"""The rows of `estimates.csv`."""

from dataclasses import dataclass

from shiftbound.pipeline.analyses.estimates.scoring import ScoredEstimate
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run


@dataclass(frozen=True)
class EstimateRow(Row):
    run: Run
    method: str
    scored: Task[ScoredEstimate]
