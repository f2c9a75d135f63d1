"""Which tables and figures the planned searches allow."""

from shiftbound.pipeline.analyses.proxy_risk import figures, tables
from shiftbound.pipeline.analyses.proxy_risk.rows import DetectionRow, ProxyRow
from shiftbound.pipeline.planning.outputs import Outputs


def report(outputs: Outputs) -> None:
    if ProxyRow in outputs.rows:
        outputs.table("chuang_table1", [ProxyRow], tables.table1, tables.findings)
        outputs.table("proxy_risk", [ProxyRow], tables.proxy_risk, csv_only=True)
        outputs.table("chuang_table2", [DetectionRow], tables.table2)
        outputs.table("error_detection", [DetectionRow], tables.error_detection, csv_only=True)
        outputs.figure("chuang_figure9", [ProxyRow], figures.estimated_against_true)
