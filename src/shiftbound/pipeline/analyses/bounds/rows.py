"""The rows of `bounds.csv`. The analysis `dann` adds some too."""

from dataclasses import dataclass

from shiftbound.bounds.assembly import Theorem
from shiftbound.pipeline.analyses.bounds.tasks import BoundTerms
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.rows import Row, Run


@dataclass(frozen=True)
class BoundRow(Row):
    run: Run
    method: str
    """`source_only`, or the objective that adapted the posterior."""
    prior_sd: float
    damping: float
    theorem: Theorem
    divergence_kind: str
    terms: Task[BoundTerms]
    swept: str
    """The values of the options that the objective sweeps, or `none`."""
