"""The rows behind `dann.csv`."""

from dataclasses import dataclass

from shiftbound.pipeline.artifacts import (
    Divergence,
    Errors,
)
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run


@dataclass(frozen=True)
class BeforeDannRow(Row):
    run: Run
    errors: Task[Errors]


@dataclass(frozen=True)
class DivergenceBeforeDannRow(Row):
    run: Run
    divergence: Task[Divergence]


@dataclass(frozen=True)
class AfterDannRow(Row):
    run: Run
    method: str
    prior_sd: float
    damping: float
    errors: Task[Errors]
