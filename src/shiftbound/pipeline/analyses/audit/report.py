"""The error of the estimate and the width of the interval, against labels spent."""

from shiftbound.pipeline.analyses.audit.rows import AuditRow
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Canvas, Figure
from shiftbound.rendering.table import Table, averaged

_INTERVALS = (
    "The audit's interval holds at every look. Uniform sampling's is Clopper-Pearson's, which "
    "holds for one look only."
)


def report(outputs: Outputs) -> None:
    if AuditRow in outputs.rows:
        outputs.table("audit", [AuditRow], table)
        outputs.figure("audit", [AuditRow], figure)


def table(frames: Frames) -> Table:
    rows = frames[AuditRow]
    shown = averaged(
        rows, ["dataset", "labels", "sampling"], ["absolute_error", "width", "coverage"]
    )
    caption = f"Means over pairs, models and seeds. {_INTERVALS} Coverage is counted likewise."
    shown = shown.sort_values(["dataset", "labels"], kind="stable")
    return Table("audit", "What a label buys", caption, rows, shown)


def figure(frames: Frames) -> Figure:
    rows, canvas = frames[AuditRow], Canvas(2, width=4.2, height=3.2)
    titles = {"absolute_error": "mean absolute error", "width": "width of the interval"}
    canvas.axes[0].axhline(
        rows["label_free_error"].mean(), color="0.4", linestyle="--", label="no labels"
    )
    for axes, (column, title) in zip(canvas.axes, titles.items(), strict=True):
        for sampling, line in rows.groupby("sampling"):
            axes.plot(line.groupby("labels")[column].mean(), "o-", label=sampling)
        axes.set(xlabel="labels spent", ylabel=title, xlim=(0, None), ylim=(0, None))
    caption = f"Means over the cases with that many rows; lower is better. {_INTERVALS}"
    return canvas.finish("audit", "Error and width against labels spent", caption)
