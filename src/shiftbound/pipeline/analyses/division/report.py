"""The regret of the chosen division, and Figure 7 of Chuang et al."""

from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.analyses.common.curves import BANDS, curves, lines_of
from shiftbound.pipeline.analyses.common.regret import regret
from shiftbound.pipeline.analyses.complexity.rows import SweepRow
from shiftbound.pipeline.analyses.division.rows import DivisionRow
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Figure
from shiftbound.rendering.table import Table


def report(outputs: Outputs) -> None:
    if DivisionRow in outputs.rows:
        outputs.table("division_regret", [DivisionRow], table)
        outputs.figure("chuang_figure7", [DivisionRow, SweepRow], figure)


def table(frames: Frames) -> Table:
    return regret("division", frames[DivisionRow], "division", ["second_level"])


def figure(frames: Frames) -> Figure:
    rows = frames[DivisionRow]
    levels = rows.groupby("second_level")
    lines = lines_of(
        rows.drop_duplicates([*RUN, "division"]), {"target_error": "true target error"}
    )
    for level, group in levels:
        lines |= lines_of(group, {"disagreement": f"proxy risk, check division {level}"})
    return curves(lines, "division", "layers in the encoder", frames[SweepRow]).finish(
        "chuang_figure7",
        "Chuang et al., Figure 7: choosing the division without labels",
        "The choice works where the worst in-class proxy risk is lowest at the same division as "
        "the true error." + BANDS,
    )
