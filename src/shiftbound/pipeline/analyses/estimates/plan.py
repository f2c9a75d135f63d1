"""Plan each of the config's estimators on the source model."""

from dataclasses import replace

from shiftbound._support.seeds import derive_seed
from shiftbound.pipeline.analyses.estimates import scoring, tasks
from shiftbound.pipeline.analyses.estimates.report import report
from shiftbound.pipeline.analyses.estimates.rows import EstimateRow
from shiftbound.pipeline.cache.graph import Code, Cost
from shiftbound.pipeline.planning.case import Analysis, Both, Case
from shiftbound.settings.estimators import estimator_entry
from shiftbound.settings.validation import split_shift


def validation_and_target(case: Case, max_rows: int | None = None) -> Both:
    """The source's other half validates. If the target is made of it, they share it."""
    samples, pair, split_seed, target = (
        case.samples,
        case.pair,
        case.run.split_seed,
        case.capped(max_rows)[1],
    )
    other_half = samples.side(replace(pair.source, half=1 - pair.source.half), split_seed, max_rows)
    validation = samples.scaled_by(samples.side(pair.source, split_seed, max_rows), other_half)
    if split_shift(pair.target.name)[0] in pair.source.domains:
        seed = derive_seed("validation", other_half.name)
        validation, target = (
            samples.part(sample, 0.5, side, seed)
            for side, sample in enumerate((validation, target))
        )
    return validation, target


def plan(case: Case) -> None:
    fits, samples, model, source = case.fits, case.samples, case.source_model(), case.both[0]
    validation, target = validation_and_target(case)
    errors = fits.errors(model, source, target)
    for method in case.dataset.estimators:
        entry = estimator_entry(method)
        copies = [fits.classifier(source, f" copy {n}") for n in range(entry.other_models)]
        found = case.graph.stub(tasks.estimate, "estimates", Cost(entry.seconds, 1000))(
            models=[each.result for each in (model, *copies)],
            train=source.result,
            validation=validation.result,
            target=samples.without_labels(target),
            estimator=Code(entry.function),
            method=method,
            delta=case.dataset.bounds.delta if entry.uses_delta else None,
            seed=fits.stream("estimate", target.name),
        )
        scored = case.graph.stub(scoring.beside_truth, "bounds")(found.result, errors.result)
        case.rows.add(EstimateRow(case.run, method, scored), found)


ANALYSIS = Analysis(plan, report, needs_target_labels=False)
