"""Plan a supervised and a DANN candidate, and each search for disagreement with them."""

from shiftbound.pipeline.analyses.proxy_risk import tasks
from shiftbound.pipeline.analyses.proxy_risk.report import report
from shiftbound.pipeline.analyses.proxy_risk.rows import DetectionRow, ProxyRow
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.invariant_fits import InvariantFits


def plan(case: Case) -> None:
    fits, roles = InvariantFits(case), ("candidate", "check")
    supervised = [fits.train(fits.standard, role, adapt=False) for role in roles]
    invariant = [fits.train(fits.standard, role) for role in roles]
    checks = {"proxy_risk": invariant[1]}
    if division := fits.settings.complex_division:
        checks["proxy_risk_complex"] = fits.train(fits.divided(division), "check")
    for kind, candidate in (("supervised", supervised[0]), ("dann", invariant[0])):
        searches = {name: fits.proxy(candidate, check) for name, check in checks.items()}
        searches["ben_david"] = fits.worst_pair(supervised, minus_source=True)
        if kind == "dann":  # a supervised candidate is not in the invariant class
            searches["ben_david_invariant"] = fits.worst_pair(invariant, minus_source=True)
        for method, search in searches.items():
            row = ProxyRow(case.run, kind, method, fits.scored(search, candidate))
            case.rows.add(row, search, candidate.task)
        detect = case.graph.stub(tasks.error_detection, "bounds")
        detection = detect(searches["proxy_risk"].result, fits.errors(candidate).result)
        case.rows.add(DetectionRow(case.run, kind, detection))


ANALYSIS = Analysis(plan, report, own_networks=True)
