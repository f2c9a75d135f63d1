"""Plan a posterior for each objective, prior and damping, with its control, bounds and criteria."""

from dataclasses import replace
from itertools import product

from shiftbound.bounds.assembly import Sweep
from shiftbound.pipeline.analyses.bounds.plan import Bounded
from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.dann import restriction
from shiftbound.pipeline.analyses.dann.criteria import criteria
from shiftbound.pipeline.analyses.dann.posteriors import Adaptation
from shiftbound.pipeline.analyses.dann.report import report
from shiftbound.pipeline.analyses.dann.rows import (
    AfterDannRow,
    BeforeDannRow,
    ControlBoundRow,
    CriterionRow,
    DivergenceBeforeDannRow,
)
from shiftbound.pipeline.artifacts import Model
from shiftbound.pipeline.planning.case import Analysis, Both, Case
from shiftbound.pipeline.planning.fits import PlannedModel
from shiftbound.settings.objectives import CONTROL, Variant, variants_of

_CONTROL = Variant(CONTROL, "shiftbound.training.adaptation:no_penalty", {})


def plan(case: Case) -> None:
    fits, settings, critics = case.fits, case.dataset.dann, case.dataset.bounds.critics
    if not fits.architecture.has_encoder:
        return
    both = case.capped(settings.max_rows)
    prior = fits.classifier(both[0])
    case.rows.add(BeforeDannRow(case.run, fits.errors(prior, *both)), prior.task)
    case.rows.add(DivergenceBeforeDannRow(case.run, fits.dependent(prior, *both, critics)))
    grid = sorted({(p.prior_sd, damping) for p in settings.sweep for damping in p.dampings})
    variants = [_CONTROL, *variants_of(settings.objectives)]
    sweep = Sweep(len({prior_sd for prior_sd, _ in grid}), len(variants) * len(grid))
    for variant, (prior_sd, damping) in product(variants, grid):
        adaptation = Adaptation(case, both, variant, prior_sd, damping)
        posterior = adaptation.posterior()
        errors = fits.errors(posterior, *both, "gibbs")
        case.rows.add(AfterDannRow(case.run, *adaptation.setting, errors), posterior.task)
        for criterion, value in criteria(adaptation, sweep.priors):
            case.rows.add(CriterionRow(case.run, *adaptation.setting, criterion, value))
        _plan_bounds(adaptation, sweep)


def _plan_bounds(adaptation: Adaptation, sweep: Sweep) -> None:
    """Theorem 6, and except for a control, Corollary 1 with each divergence."""
    case, both, variant = adaptation.case, adaptation.both, adaptation.variant
    fits, critics, posterior = case.fits, case.dataset.bounds.critics, adaptation.posterior()
    bounded = Bounded(
        case,
        posterior,
        both,
        case.draws_of(posterior, both, adaptation.name),
        variant.method,
        adaptation.prior_sd,
        adaptation.damping,
        sweep,
        swept=variant.swept,
        row=ControlBoundRow if variant is _CONTROL else BoundRow,
    )
    minimiser = fits.minimiser(*both) if case.has_target_labels else None
    bounded.add("thm6", "dependent", minimiser, fits.dependent(posterior, *both, critics))
    if variant is _CONTROL:
        return
    head, latent = _restricted(case, posterior, both)
    minimiser = fits.minimiser(*latent, head) if case.has_target_labels else None
    dependent = fits.dependent(head, *latent, critics)
    bounded.add("cor1", "restricted_dependent", minimiser, dependent)
    independent = fits.independent(*latent, critics, head=head)
    bounded.add("cor1", "restricted_independent", minimiser, independent, dependent)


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


ANALYSIS = Analysis(plan, report, needs_target_labels=False)
