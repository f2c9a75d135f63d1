"""Which tables and figures the planned bounds allow."""

from shiftbound.pipeline.analyses.bounds import figures, tables
from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.estimates.rows import EstimateRow
from shiftbound.pipeline.planning.outputs import Outputs


def report(outputs: Outputs) -> None:
    rows = outputs.rows[BoundRow]
    if not rows:
        return
    labelled = [row for row in rows if outputs.rows.has_labels(row.run)]
    outputs.table("bounds", [BoundRow], tables.bounds, tables.findings)
    for dataset, method, model in sorted({(r.run.dataset, r.method, r.run.model) for r in rows}):
        name = figures.terms_name(dataset, method, model)
        outputs.figure(name, [BoundRow, EstimateRow], figures.terms, dataset, method, model)
    if labelled:
        outputs.figure("sicilia_figure3", [BoundRow], figures.flatness)
        outputs.figure("sicilia_figure8", [BoundRow], figures.flatness_against_kl)
    if any((row.theorem, row.divergence_kind) == ("thm2", "dependent") for row in labelled):
        outputs.table("shortcut", [BoundRow], tables.shortcut)
