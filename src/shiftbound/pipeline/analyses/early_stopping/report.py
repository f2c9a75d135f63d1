"""The regret of the chosen epoch, and Figure 8 of Chuang et al."""

from shiftbound.pipeline.analyses.common.curves import BANDS, curves, lines_of
from shiftbound.pipeline.analyses.common.regret import regret
from shiftbound.pipeline.analyses.early_stopping.rows import CheckpointRow
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Figure
from shiftbound.rendering.table import Table


def report(outputs: Outputs) -> None:
    if CheckpointRow in outputs.rows:
        outputs.table("early_stopping_regret", [CheckpointRow], regret_table)
        outputs.table("early_stopping", [CheckpointRow], checkpoints, csv_only=True)
        outputs.figure("chuang_figure8", [CheckpointRow], figure)


def regret_table(frames: Frames) -> Table:
    return regret("early_stopping", frames[CheckpointRow], "epoch", [])


def checkpoints(frames: Frames) -> Table:
    caption = "Proxy risk at each checkpoint."
    return Table("early_stopping", "Early stopping", caption, frames[CheckpointRow])


def figure(frames: Frames) -> Figure:
    rows = frames[CheckpointRow]
    labels = {
        "target_error": "true target error",
        "disagreement": "proxy risk",
        "source_error": "source error",
    }
    return curves(lines_of(rows, labels), "epoch", "epoch of DANN", from_zero=True).finish(
        "chuang_figure8",
        "Chuang et al., Figure 8: early stopping",
        "A good stopping rule is lowest where the true target error is." + BANDS,
    )
