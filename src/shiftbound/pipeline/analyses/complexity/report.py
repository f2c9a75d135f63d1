"""The tables of the sweeps and of the toy problem, and which figures they allow."""

from shiftbound.pipeline.analyses.common.columns import DOMAINS, with_learning_check
from shiftbound.pipeline.analyses.complexity import figures
from shiftbound.pipeline.analyses.complexity.rows import SweepRow, ToyRow, TsneRow
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table, mean_and_sd


def report(outputs: Outputs) -> None:
    if ToyRow in outputs.rows:
        outputs.table("chuang_toy", [ToyRow], toy)
        outputs.figure("chuang_figure2", [ToyRow], figures.toy)
    if swept := {row.sweep for row in outputs.rows[SweepRow]}:
        outputs.table("complexity", [SweepRow], complexity)
    for name, figure in figures.SWEEPS.items():
        if figure.first_sweep in swept:
            outputs.figure(name, [SweepRow], figures.sweep, name)
    if TsneRow in outputs.rows:
        outputs.figure("chuang_figure11", [TsneRow], figures.tsne)


def complexity(frames: Frames) -> Table:
    rows = with_learning_check(frames[SweepRow].drop(columns="confidence_score"))
    groups = rows.groupby([*DOMAINS, "sweep", "value"], sort=False)
    shown = groups[["source_error", "target_error"]].agg(mean_and_sd).reset_index()
    caption = "Held-out errors of DANN, as mean ± SD over seeds."
    return Table("complexity", "Embedding complexity", caption, rows, shown)


def toy(frames: Frames) -> Table:
    errors = ["target_error", "mean_target_error", "worst_target_error"]
    rows = frames[ToyRow][["encoder", "seed", "objective", *errors]].drop_duplicates()
    caption = "The start with the least objective, then the mean and worst of all starts."
    return Table("chuang_toy", "Chuang et al.'s toy problem", caption, rows, rows)
