"""The rows of the sweeps and the pictures. The analysis `division` adds a sweep too."""

from dataclasses import dataclass

from shiftbound.pipeline.analyses.complexity.artifacts import Points, ToyResult
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run
from shiftbound.pipeline.tasks.invariant import HeldOutErrors


@dataclass(frozen=True)
class SweepRow(Row):
    run: Run
    sweep: str
    value: int
    errors: Task[HeldOutErrors]


@dataclass(frozen=True)
class ToyRow(Row):
    encoder: str
    seed: int
    result: Task[ToyResult]


@dataclass(frozen=True)
class TsneRow(Row):
    run: Run
    encoder: str
    points: Task[Points]
