"""Each case, and the means over datasets."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.pipeline.analyses.table_shifts.rows import TableCaseRow
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table

_METRIC_ERRORS = ["recall_error", "f1_error", "roc_auc_error"]


def report(outputs: Outputs) -> None:
    if TableCaseRow in outputs.rows:
        outputs.table("table_cases", [TableCaseRow], table_cases, csv_only=True)
        outputs.table("table_leaderboard", [TableCaseRow], table_leaderboard, findings)


def table_cases(frames: Frames) -> Table:
    caption = "Each estimate of each model's error on each target."
    return Table("table_cases", "Cases from tables", caption, frames[TableCaseRow])


def table_leaderboard(frames: Frames) -> Table:
    board = means_over_datasets(frames[TableCaseRow])
    caption = (
        "Mean absolute error of each estimator by kind of shift; how often its upper bound covers "
        "the true error, and how far from it that lies; and the absolute errors of its metrics. "
        "Each dataset counts once, however many targets, models and seeds it has. The means "
        "leave out the unanswered cases, in which a method gave no estimate."
    )
    return Table("table_leaderboard", "Estimator leaderboard on tables", caption, board, board)


def means_over_datasets(cases: pd.DataFrame) -> pd.DataFrame:
    margin = cases["upper"] - cases["target_error"]
    scores = cases[_METRIC_ERRORS].abs()
    scores.insert(0, "error", (cases["estimate"] - cases["target_error"]).abs())
    scores.insert(1, "coverage", (margin >= 0).where(margin.notna()).astype(float))
    scores.insert(2, "distance", margin.abs())
    keys = ["family", "kind", "method"]
    by_dataset = scores.groupby([cases[key] for key in (*keys, "dataset")]).mean().groupby(keys)
    shifts = cases.drop_duplicates([*keys, "dataset", "target"]).groupby(keys).size()
    unanswered = cases["estimate"].isna().groupby([cases[key] for key in keys]).sum()
    board = by_dataset.mean().assign(
        datasets=by_dataset.size(), shifts=shifts, unanswered=unanswered
    )
    board = board.reset_index()
    board["note"] = board.isna().any(axis=1).map({True: "blanks are not available", False: ""})
    return board.sort_values(["family", "kind", "error"])


def findings(table: pd.DataFrame) -> Iterator[str]:
    for family, rows in table.query("kind == 'natural'").groupby("family"):
        errors = ", ".join(f"{row.method} {row.error:.3f}" for row in rows.itertuples())
        yield f"Mean absolute error on the natural shifts of '{family}': {errors}."
