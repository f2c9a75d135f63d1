"""The rows behind `chuang_theorem6.csv`."""

from dataclasses import dataclass

from shiftbound.pipeline.analyses.embedding_terms.tasks import JointRisk, LatentTerms
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run
from shiftbound.pipeline.tasks.invariant import HeldOutErrors


@dataclass(frozen=True)
class DivisionErrorsRow(Row):
    run: Run
    division: int
    errors: Task[HeldOutErrors]


@dataclass(frozen=True)
class LatentTermsRow(Row):
    run: Run
    division: int
    terms: Task[LatentTerms]


@dataclass(frozen=True)
class JointRiskRow(Row):
    run: Run
    division: int
    risk: Task[JointRisk]
