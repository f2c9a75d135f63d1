"""Which tables and figures the planned divergences allow."""

from shiftbound.pipeline.analyses.comparisons.rows import GermainRow
from shiftbound.pipeline.analyses.divergences import figures, tables
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.planning.rows import DivergenceRow, ModelRow


def report(outputs: Outputs) -> None:
    rows, kinds = outputs.rows[DivergenceRow], [DivergenceRow, GermainRow, ModelRow]
    if rows:
        outputs.table("divergences", kinds, tables.divergences, csv_only=True)
    critics = {row.critics for row in rows if outputs.rows.has_labels(row.run)}
    if critics & {"paper", "none"}:
        outputs.table("table1", kinds, tables.table1)
    if critics:
        outputs.table("rankings", kinds, tables.rankings, tables.findings)
    if critics - {"none"}:
        outputs.figure("sicilia_figure10", kinds, figures.divergence_against_gap)
