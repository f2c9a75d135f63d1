"""Plan untrained models, hold-out adaptability, earlier bounds and two-sample statistics."""

from shiftbound.pipeline.analyses.comparisons import tasks
from shiftbound.pipeline.analyses.comparisons.report import report
from shiftbound.pipeline.analyses.comparisons.rows import AdaptabilityRow, GermainRow, Theorem1Row
from shiftbound.pipeline.analyses.comparisons.two_sample import shift_statistic
from shiftbound.pipeline.cache.graph import results_of
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.fits import ordered
from shiftbound.pipeline.planning.rows import DivergenceRow, ModelRow


def plan(case: Case) -> None:
    fits, both, run, rows, stub = case.fits, case.both, case.run, case.rows, case.graph.stub
    model, bounds = case.source_model(), case.dataset.bounds
    rows.add(ModelRow(run, "untrained", fits.errors(fits.untrained(both[0]), *both)))

    hold_out = fits.hold_out(*both)
    population = stub(tasks.population_adaptability, "bounds")(hold_out.result, bounds.delta)
    rows.add(AdaptabilityRow(run, "sample_dependent", fits.minimiser(*both)))
    rows.add(AdaptabilityRow(run, "sample_independent", population), hold_out)
    if fits.model == "linear" and case.samples.has_two_classes:
        errors, divergence = fits.errors(model, *both), fits.independent(*both, bounds.critics)
        uniform = stub(tasks.theorem1, "bounds")(
            errors.result,
            hold_out.result,
            divergence.result,
            predictions=[fits.predictions(model, sample).result for sample in ordered(*both)],
            minimiser=fits.minimiser(*both).result,
            delta=bounds.delta,
        )
        rows.add(Theorem1Row(run, uniform))
    rows.add(GermainRow(run, stub(tasks.germain, "bounds")(results_of(case.draws), bounds.delta)))

    inputs = [case.samples.without_labels(sample) for sample in ordered(*both)]
    for kind, through in (("black_box", model.result), ("mmd", None)):
        statistic = stub(shift_statistic, "divergence", gpu=True)(inputs, through)
        rows.add(DivergenceRow(run, kind, "none", "in_sample", statistic))


ANALYSIS = Analysis(plan, report)
