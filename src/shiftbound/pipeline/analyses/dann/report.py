"""Which tables and figures the planned posteriors allow."""

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.dann import adapted, before_and_after, figures, methods, selection
from shiftbound.pipeline.analyses.dann.rows import (
    AfterDannRow,
    BeforeDannRow,
    DivergenceBeforeDannRow,
)
from shiftbound.pipeline.planning.outputs import Outputs


def report(outputs: Outputs) -> None:
    rows = outputs.rows
    if any(rows.has_labels(row.run) for row in rows[BoundRow]):
        outputs.table("methods", adapted.KINDS, methods.table, methods.findings)
    if AfterDannRow not in rows:
        return
    kinds = [BeforeDannRow, DivergenceBeforeDannRow, AfterDannRow, BoundRow]
    outputs.table("selection", adapted.KINDS, selection.table, selection.findings)
    outputs.table("adapted", adapted.KINDS, adapted.table)
    outputs.table("dann", kinds, before_and_after.table)
    if any(rows.has_labels(row.run) for row in rows[AfterDannRow]):
        outputs.figure("methods", adapted.KINDS, methods.figure)
        outputs.figure("sicilia_figure2", kinds, figures.terms)
        outputs.figure("sicilia_figure9", kinds, figures.errors)
