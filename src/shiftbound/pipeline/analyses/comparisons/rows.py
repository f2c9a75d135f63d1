"""The rows of the comparisons."""

from dataclasses import dataclass
from typing import Literal

from shiftbound.pipeline.analyses.comparisons.tasks import GermainTerms, UniformBound
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run
from shiftbound.pipeline.tasks.adaptability import Adaptability


@dataclass(frozen=True)
class AdaptabilityRow(Row):
    run: Run
    kind: Literal["sample_dependent", "sample_independent"]
    adaptability: Task[Adaptability]


@dataclass(frozen=True)
class Theorem1Row(Row):
    run: Run
    terms: Task[UniformBound]


@dataclass(frozen=True)
class GermainRow(Row):
    run: Run
    terms: Task[GermainTerms]
