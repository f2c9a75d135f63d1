"""Plan the numbers by which a posterior can be chosen. None is given target labels."""

from collections.abc import Iterator

from shiftbound.pipeline.analyses.dann import tasks
from shiftbound.pipeline.analyses.dann.posteriors import Adaptation
from shiftbound.pipeline.analyses.dann.rows import LABEL_FREE_TERMS, SOURCE_ERROR
from shiftbound.pipeline.analyses.estimates.plan import validation_and_target
from shiftbound.pipeline.analyses.estimates.tasks import Estimated, estimate
from shiftbound.pipeline.cache.graph import Code, Cost, Task
from shiftbound.settings.estimators import estimator_entry


def criteria(
    adaptation: Adaptation, priors: int
) -> Iterator[tuple[str, Task[tasks.Criterion | Estimated]]]:
    """By name. The config's estimators are among them if the study has the analysis `estimates`."""
    case, posterior = adaptation.case, adaptation.posterior()
    source, whole_target = adaptation.both
    fits, stub, settings = case.fits, case.graph.stub, case.dataset.bounds
    validation, target = validation_and_target(
        adaptation.case, adaptation.case.dataset.dann.max_rows
    )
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
