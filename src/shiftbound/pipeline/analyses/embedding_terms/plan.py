"""Plan the terms for each division."""

from shiftbound.pipeline.analyses.embedding_terms import tasks
from shiftbound.pipeline.analyses.embedding_terms.report import report
from shiftbound.pipeline.analyses.embedding_terms.rows import (
    DivisionErrorsRow,
    JointRiskRow,
    LatentTermsRow,
)
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.invariant_fits import InvariantFits


def plan(case: Case) -> None:
    fits, run = InvariantFits(case), case.run
    schedule = case.fits.with_precision(fits.settings.training)
    plan_terms = case.fits.stub(tasks.label_free_terms, "proxy", fits.seen, schedule, work=4)
    plan_joint = case.fits.stub(tasks.joint, "proxy", fits.seen, schedule, work=4)
    unlabelled = [*map(case.samples.without_labels, fits.whole)]
    labelled = [sample.result for sample in (*fits.seen, *fits.held_out)]
    for depth in sorted(set(fits.settings.sweeps.divisions)):
        model = fits.train(fits.divided(depth), "candidate")
        seed = case.fits.seed_of(model.name, fits.seen)
        case.rows.add(DivisionErrorsRow(run, depth, fits.errors(model)))
        case.rows.add(
            LatentTermsRow(run, depth, plan_terms(model.result, unlabelled, schedule, seed))
        )
        case.rows.add(JointRiskRow(run, depth, plan_joint(model.result, labelled, schedule, seed)))


ANALYSIS = Analysis(plan, report, own_networks=True)
