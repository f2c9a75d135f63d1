"""The rows behind `dann.csv`, and behind the comparison of methods."""

from dataclasses import dataclass

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.dann.tasks import Criterion
from shiftbound.pipeline.analyses.estimates.tasks import Estimated
from shiftbound.pipeline.artifacts import Divergence, Errors
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run

SETTING = ["method", "swept", "prior_sd", "damping"]
"""With the run, these columns say which posterior a row is about."""
SOURCE_ERROR, LABEL_FREE_TERMS = "held_out_source_error", "label_free_terms"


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
    swept: str
    prior_sd: float
    damping: float
    errors: Task[Errors]


@dataclass(frozen=True)
class ControlBoundRow(BoundRow):
    """Theorem 6 for a posterior trained as the adapted ones are, but with no penalty."""


@dataclass(frozen=True)
class CriterionRow(Row):
    """A number by which to choose a posterior. Its task is never given target labels."""

    run: Run
    method: str
    swept: str
    prior_sd: float
    damping: float
    criterion: str
    value: Task[Criterion | Estimated]
