"""Plan a posterior around the source model, and each theorem's bound for it."""

from dataclasses import dataclass

from shiftbound.bounds.assembly import Sweep, Theorem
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
from shiftbound.pipeline.tasks.gibbs import FreshDraws
from shiftbound.settings.objectives import NOTHING_SWEPT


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
    sweep: Sweep
    fresh: Task[FreshDraws] | None = None
    """For a test-set certificate, if the posterior never saw the target."""
    swept: str = NOTHING_SWEPT
    row: type[BoundRow] = BoundRow

    def add(
        self,
        theorem: Theorem,
        kind: str,
        minimiser: Task[Minimiser] | None,
        divergence: Task[Divergence | DivergencePerDraw],
        *others: Task[Divergence | DivergencePerDraw],
    ) -> None:
        """Plan one bound, and add its row. `others` are further gaps attained in its class."""
        settings = self.case.dataset.bounds
        largest = self.case.fits.largest(divergence, *others) if others else divergence
        inputs = map(self.case.samples.without_labels, self.both)
        find_repeats = self.case.graph.stub(tasks.repeats, "bounds")
        needs_repeats = minimiser is not None and not settings.repeats_are_chance
        terms = self.case.graph.stub(tasks.bound, "bounds")(
            theorem,
            source=self.draws[0].result,
            target=self.draws[1].result,
            minimiser=minimiser.result if minimiser else None,
            source_first=ordered(*self.both)[0] == self.both[0],
            divergence=largest.result,
            fresh=self.fresh.result if self.fresh else None,
            repeats=find_repeats(*inputs).result if needs_repeats else None,
            delta=settings.delta,
            priors=self.sweep.priors,
            posteriors=self.sweep.posteriors,
            obstacle=_obstacle(self.case),
        )
        row = self.row(
            self.case.run,
            self.method,
            self.prior_sd,
            self.damping,
            theorem,
            kind,
            terms,
            self.swept,
        )
        self.case.rows.add(row, self.posterior.task, divergence, *filter(None, [minimiser]))


def plan(case: Case) -> None:
    fits, both, dataset, critics = case.fits, case.both, case.dataset, case.dataset.bounds.critics
    case.source_model()
    posterior, minimiser, on_scores, fresh = case.posterior, None, None, None
    if case.has_target_labels:
        minimiser, on_scores = fits.minimiser(*both), fits.score_minimiser(posterior, *both)
        fresh = None if _obstacle(case) else fits.fresh_draws(posterior, both[1])
    bounded = Bounded(
        case,
        posterior,
        both,
        case.draws,
        "source_only",
        dataset.gibbs.prior_sd,
        1.0,
        Sweep(),
        fresh,
    )
    of_mean, of_draws = fits.dependent(posterior, *both, critics), []
    if fits.model in dataset.divergence.monte_carlo_models:
        of_draws = [fits.monte_carlo(posterior, *both, critics)]
        bounded.add("thm2", "dependent", minimiser, *of_draws)
    independent = fits.independent(*both, critics)
    bounded.add("thm2", "independent", minimiser, independent, of_mean, *of_draws)
    bounded.add("thm6", "dependent", minimiser, of_mean)
    bounded.add("cor1", "scores", on_scores, fits.score_divergence(posterior, *both))


def _obstacle(case: Case) -> str:
    """Which assumption of the certificates may fail, if any."""
    dataset = case.dataset
    if dataset.checkpoint and dataset.checkpoint.may_have_seen_target:
        return "the checkpoint may have seen the target"
    if dataset.group_column:
        return "rows of one group are not independent"
    if case.samples.benchmark.modality == "ngrams" and not dataset.vocabulary_share:
        return "the vocabulary was counted on the target"
    return ""


ANALYSIS = Analysis(plan, report, needs_target_labels=False)
