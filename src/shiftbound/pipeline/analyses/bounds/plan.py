"""Plan a posterior around the source model, and each theorem's bound for it."""

from dataclasses import dataclass

from shiftbound.bounds.assembly import Theorem
from shiftbound.pipeline.analyses.bounds import tasks
from shiftbound.pipeline.analyses.bounds.report import report
from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.artifacts import (
    Divergence,
    Draws,
    Posterior,
)
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.case import Analysis, Both, Case
from shiftbound.pipeline.planning.fits import PlannedModel, ordered
from shiftbound.pipeline.tasks.adaptability import Minimiser
from shiftbound.pipeline.tasks.divergences import DivergencePerDraw


@dataclass(frozen=True)
class Bounded:
    """A posterior on a pair of samples, with what all its bounds share."""

    case: Case
    posterior: PlannedModel[Posterior]
    both: Both
    draws: list[Task[Draws]]
    method: str
    prior_sd: float
    damping: float
    delta: float

    def add(
        self,
        theorem: Theorem,
        kind: str,
        minimiser: Task[Minimiser] | None,
        divergence: Task[Divergence | DivergencePerDraw],
    ) -> None:
        """Plan one bound, and add its row."""
        checkpoint = self.case.dataset.checkpoint
        terms = self.case.graph.stub(tasks.bound, "bounds")(
            theorem,
            source=self.draws[0].result,
            target=self.draws[1].result,
            minimiser=minimiser.result if minimiser else None,
            source_first=ordered(*self.both)[0] == self.both[0],
            divergence=divergence.result,
            delta=self.delta,
            certifiable=not (checkpoint and checkpoint.may_have_seen_target),
        )
        row = BoundRow(
            self.case.run, self.method, self.prior_sd, self.damping, theorem, kind, terms
        )
        self.case.rows.add(row, self.posterior.task, divergence, *filter(None, [minimiser]))


def plan(case: Case) -> None:
    fits, both, dataset, critics = case.fits, case.both, case.dataset, case.dataset.bounds.critics
    case.source_model()
    posterior, prior_sd, delta = case.posterior, dataset.gibbs.prior_sd, dataset.bounds.delta
    bounded = Bounded(case, posterior, both, case.draws, "source_only", prior_sd, 1.0, delta)
    minimiser = fits.minimiser(*both) if case.has_target_labels else None
    if fits.model in dataset.divergence.monte_carlo_models:
        bounded.add("thm2", "dependent", minimiser, fits.monte_carlo(posterior, *both, critics))
    bounded.add("thm2", "independent", minimiser, fits.independent(*both, critics))
    bounded.add("thm6", "dependent", minimiser, fits.dependent(posterior, *both, critics))


ANALYSIS = Analysis(plan, report, needs_target_labels=False)
