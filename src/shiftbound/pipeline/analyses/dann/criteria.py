"""Plan the numbers by which a posterior can be chosen. None is given target labels."""

from collections.abc import Iterator
from dataclasses import replace

from shiftbound._support.seeds import derive_seed
from shiftbound.pipeline.analyses.dann import tasks
from shiftbound.pipeline.analyses.dann.posteriors import Adaptation
from shiftbound.pipeline.analyses.dann.rows import LABEL_FREE_TERMS, SOURCE_ERROR
from shiftbound.pipeline.analyses.estimates.tasks import Estimated, estimate
from shiftbound.pipeline.cache.graph import Code, Cost, Task
from shiftbound.pipeline.planning.case import Both
from shiftbound.settings.estimators import estimator_entry
from shiftbound.settings.validation import split_shift


def criteria(
    adaptation: Adaptation, priors: int
) -> Iterator[tuple[str, Task[tasks.Criterion | Estimated]]]:
    """By name. The config's estimators are among them if the study has the analysis `estimates`."""
    case, posterior = adaptation.case, adaptation.posterior()
    source, whole_target = adaptation.both
    fits, stub, settings = case.fits, case.graph.stub, case.dataset.bounds
    validation, target = _validation_and_target(adaptation)
    source_error = stub(tasks.held_out_source_error, "gibbs", gpu=True)
    yield SOURCE_ERROR, source_error(posterior.result, validation.result)
    terms = stub(tasks.sum_of_label_free_terms, "bounds")(
        fits.draws(posterior, source).result,
        case.samples.without_labels(whole_target),
        fits.dependent(posterior, source, whole_target, settings.critics).result,
        settings.delta,
        priors,
    )
    yield LABEL_FREE_TERMS, terms
    for method in case.dataset.estimators if "estimates" in case.dataset.analyses else ():
        entry = estimator_entry(method)
        copies = [adaptation.posterior(f" copy {n}") for n in range(entry.other_models)]
        found = stub(estimate, "estimates", Cost(entry.seconds, 1000))(
            models=[each.result for each in (posterior, *copies)],
            train=source.result,
            validation=validation.result,
            target=case.samples.without_labels(target),
            estimator=Code(entry.function),
            method=method,
            delta=settings.delta if entry.uses_delta else None,
            seed=fits.stream("estimate", target.name),
        )
        yield method, found


def _validation_and_target(adaptation: Adaptation) -> Both:
    """As for a source model, but with the rows and the scaling that `dann.max_rows` leaves."""
    case, target = adaptation.case, adaptation.both[1]
    samples, side = case.samples, case.pair.source
    trained_on, other_half = (
        samples.side(replace(side, half=half), case.run.split_seed, case.dataset.dann.max_rows)
        for half in (side.half, 1 - side.half)
    )
    validation = samples.scaled_by(trained_on, other_half)
    if split_shift(case.pair.target.name)[0] not in side.domains:
        return validation, target
    seed = derive_seed("validation", other_half.name)
    return samples.part(validation, 0.5, 0, seed), samples.part(target, 0.5, 1, seed)
