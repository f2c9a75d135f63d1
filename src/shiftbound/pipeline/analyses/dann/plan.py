"""Plan a posterior for each objective, prior and damping, with three bounds on each."""

from dataclasses import replace
from itertools import product

from shiftbound.bounds.assembly import Sweep
from shiftbound.pipeline.analyses.bounds.plan import Bounded
from shiftbound.pipeline.analyses.dann import restriction, tasks
from shiftbound.pipeline.analyses.dann.report import report
from shiftbound.pipeline.analyses.dann.rows import (
    AfterDannRow,
    BeforeDannRow,
    DivergenceBeforeDannRow,
)
from shiftbound.pipeline.artifacts import Model, Posterior
from shiftbound.pipeline.cache.graph import Code
from shiftbound.pipeline.planning.case import Analysis, Both, Case
from shiftbound.pipeline.planning.fits import PlannedModel


def plan(case: Case) -> None:
    fits, settings, critics = case.fits, case.dataset.dann, case.dataset.bounds.critics
    if not fits.architecture.has_encoder:
        return
    both = case.capped(settings.max_rows)
    prior = fits.classifier(both[0])
    case.rows.add(BeforeDannRow(case.run, fits.errors(prior, *both)), prior.task)
    case.rows.add(DivergenceBeforeDannRow(case.run, fits.dependent(prior, *both, critics)))
    grid = sorted({(p.prior_sd, damping) for p in settings.sweep for damping in p.dampings})
    objectives = sorted(set(settings.objectives))
    sweep = Sweep(len({prior_sd for prior_sd, _ in grid}), len(objectives) * len(grid))
    for objective, (prior_sd, damping) in product(objectives, grid):
        posterior = _posterior(case, both, objective, prior_sd, damping)
        errors = fits.errors(posterior, *both, "gibbs")
        case.rows.add(AfterDannRow(case.run, objective, prior_sd, damping, errors), posterior.task)

        name = f"{case.model_name}-to-{case.target_name}-{objective}-sd{prior_sd}-damping{damping}"
        draws = case.draws_of(posterior, both, name)
        bounded = Bounded(case, posterior, both, draws, objective, prior_sd, damping, sweep)
        bounded.add(
            "thm6", "dependent", fits.minimiser(*both), fits.dependent(posterior, *both, critics)
        )
        head, latent = _restricted(case, posterior, both)
        minimiser = fits.minimiser(*latent, head)
        dependent = fits.dependent(head, *latent, critics)
        bounded.add("cor1", "restricted_dependent", minimiser, dependent)
        independent = fits.independent(*latent, critics, head=head)
        bounded.add("cor1", "restricted_independent", minimiser, independent, dependent)


def _posterior(
    case: Case, both: Both, objective: str, prior_sd: float, damping: float
) -> PlannedModel[Posterior]:
    fits, (source, target) = case.fits, both
    name = f"dann {source.name} {target.name} {prior_sd} {damping}"
    rows_of, schedule = [source, source], fits.with_precision(case.dataset.dann.training)
    task = fits.stub(tasks.dann_posterior, "gibbs", rows_of, schedule, keeps_weights=True)(
        prior=fits.classifier(source).result,
        source=source.result,
        target=case.samples.without_labels(target),
        prior_sd=prior_sd,
        damping=damping,
        penalty=None if objective == "dann" else Code(objective),
        delta=case.dataset.gibbs.objective_delta,
        schedule=schedule,
        seed=fits.seed_of(name, rows_of),
    )
    return PlannedModel(task, name)


def _restricted(
    case: Case, model: PlannedModel[Model], both: Both
) -> tuple[PlannedModel[Model], Both]:
    """The model's predictor, and the samples as its encoder leaves them."""
    example, encode = case.samples.without_labels(both[0]), case.graph.stub(restriction.encoded)
    head = case.graph.stub(restriction.predictor)(model.result, example)
    source, target = (
        replace(side, task=encode(model.result, head.result, side.result)) for side in both
    )
    return PlannedModel(head, model.name), (source, target)


ANALYSIS = Analysis(plan, report)
