"""Plan a DANN for each division, and its worst disagreement with each check model."""

from shiftbound.pipeline.analyses.complexity.rows import SweepRow
from shiftbound.pipeline.analyses.division.report import report
from shiftbound.pipeline.analyses.division.rows import DivisionRow
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.invariant_fits import InvariantFits


def plan(case: Case) -> None:
    fits, sweeps = InvariantFits(case), case.dataset.proxy.sweeps
    for depth in sorted(set(sweeps.divisions)):
        model = fits.train(fits.divided(depth), "candidate")
        case.rows.add(SweepRow(case.run, "division", depth, fits.errors(model)), model.task)
        for level in sorted(set(sweeps.second_level)):
            check = fits.train(fits.divided(level), "check")
            search = fits.worst_pair([model, check], minus_source=False)
            case.rows.add(DivisionRow(case.run, depth, level, fits.scored(search, model)), search)


ANALYSIS = Analysis(plan, report, own_networks=True)
