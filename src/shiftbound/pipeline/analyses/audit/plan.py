"""Plan audits of the source model on each target."""

from shiftbound.pipeline.analyses.audit import tasks
from shiftbound.pipeline.analyses.audit.report import report
from shiftbound.pipeline.analyses.audit.rows import AuditRow
from shiftbound.pipeline.analyses.estimates.plan import validation_and_target
from shiftbound.pipeline.cache.graph import Code, Cost
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.settings.estimators import estimator_entry

_BUDGETS, _BATCH, _RUNS = [20, 40, 80, 140, 200], 20, 15


def plan(case: Case) -> None:
    model, (validation, target) = case.source_model(), validation_and_target(case)
    auto, delta = estimator_entry("auto"), case.dataset.bounds.delta
    guide = case.graph.stub(tasks.guide, "estimates", Cost(auto.seconds, 1000))(
        model=model.result,
        train=case.both[0].result,
        validation=validation.result,
        target=case.samples.without_labels(target),
        estimator=Code(auto.function),
        delta=delta,
        seed=case.fits.stream("estimate", target.name),
    )
    rehearsed = case.graph.stub(tasks.rehearse, "estimates", Cost(3, 500))(
        guide.result,
        target.result,
        _BUDGETS,
        _BATCH,
        _RUNS,
        delta,
        case.fits.stream("audit", target.name),
    )
    case.rows.add(AuditRow(case.run, rehearsed))


ANALYSIS = Analysis(plan, report)
