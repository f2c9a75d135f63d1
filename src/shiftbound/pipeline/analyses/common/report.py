"""The tables of the source models, the data, and what was skipped."""

from shiftbound.pipeline.analyses.common.columns import DOMAINS, with_learning_check
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.planning.rows import DataRow, ModelRow, SkippedRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table, averaged


def report(outputs: Outputs) -> None:
    if ModelRow in outputs.rows:
        outputs.table("models", [ModelRow], models)
    outputs.table("data", [DataRow], data)
    if SkippedRow in outputs.rows:
        outputs.table("skipped", [SkippedRow], skipped)


def models(frames: Frames) -> Table:
    rows = with_learning_check(frames[ModelRow])
    errors = ["majority_error", "source_error", "target_error"]
    shown = averaged(rows.query("state == 'trained'"), [*DOMAINS, "model"], errors)
    caption = "In-sample errors, beside that of always guessing the source's largest class."
    return Table("models", "Source models", caption, rows, shown)


def data(frames: Frames) -> Table:
    rows = frames[DataRow].drop(columns=["restarts", "note"]).assign(note=frames[DataRow]["note"])
    caption = (
        "Rows read, duplicates dropped and rows used, with digests of the files and of those rows."
    )
    return Table("data", "Data", caption, rows, rows)


def skipped(frames: Frames) -> Table:
    rows = frames[SkippedRow].drop(columns="restarts")
    shown = rows[[*DOMAINS, "reason"]].drop_duplicates()
    return Table("skipped", "Skipped", "What the study left out, and why.", rows, shown)
