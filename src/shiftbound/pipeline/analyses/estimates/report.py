"""The label-free estimators, against the truth."""

from collections.abc import Iterator

import pandas as pd
import seaborn as sns

from shiftbound.pipeline.analyses.common.columns import DOMAINS
from shiftbound.pipeline.analyses.estimates.rows import EstimateRow
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, colours, diagonal
from shiftbound.rendering.table import Table, averaged

_NUMBERS = ["estimate", "upper", "target_error", "auroc"]


def report(outputs: Outputs) -> None:
    rows = outputs.rows[EstimateRow]
    if rows:
        outputs.table("estimates", [EstimateRow], estimates, unlabelled_findings)
    if any(outputs.rows.has_labels(row.run) for row in rows):
        outputs.table("leaderboard", [EstimateRow], leaderboard, leaderboard_findings)
        outputs.figure("leaderboard", [EstimateRow], leaderboard_figure)


def estimates(frames: Frames) -> Table:
    rows = frames[EstimateRow]
    caption = "Label-free estimates of each source model's target error, averaged over seeds."
    shown = averaged(rows, [*DOMAINS, "model", "method"], _NUMBERS)
    return Table("estimates", "Estimates", caption, rows, shown)


def unlabelled_findings(table: pd.DataFrame) -> Iterator[str]:
    unknown = table.query("target_error.isna() and method == 'auto'")
    means = unknown.groupby([*DOMAINS, "model"])[["estimate", "upper"]].mean()
    for (dataset, source, target, model), (error, upper) in means.head(10).iterrows():
        yield f"{dataset}, {source} to {target}, {model}: error {error:.3f}, up to {upper:.3f}."


def leaderboard(frames: Frames) -> Table:
    board = _board(frames[EstimateRow])
    caption = (
        "Mean absolute error of each estimator; how often its upper bound covers the true error, "
        "and how far from it that lies; and how well it ranks the wrong rows (AUROC). "
        "Runs in which no check model aligned have no estimate, and are only counted."
    )
    return Table("leaderboard", "Estimator leaderboard", caption, board, board)


def leaderboard_findings(table: pd.DataFrame) -> Iterator[str]:
    board = table.query("family == 'all'")
    errors = ", ".join(
        f"{row.method} {row.error:.3f}" for row in board.dropna(subset="error").itertuples()
    )
    if errors:
        yield f"Mean absolute error of the label-free estimates: {errors}."
    for row in board.query("not_aligned > 0").itertuples():
        yield f"{row.method} leaves out {row.not_aligned} of {row.rows} runs: {NOT_ALIGNED}."


def _board(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.dropna(subset="target_error")
    margin = rows["upper"] - rows["target_error"]
    scored = rows.assign(
        error=(rows["estimate"] - rows["target_error"]).abs(),
        coverage=(margin >= 0).where(margin.notna()).astype(float),
        distance=margin.abs(),
    )
    groups = pd.concat([scored.assign(family="all"), scored]).groupby(["family", "method"])
    board = (
        groups[["error", "coverage", "distance", "auroc"]]
        .mean()
        .assign(rows=groups.size(), not_aligned=groups.size() - groups["error"].count())
        .reset_index()
    )
    board["note"] = board["coverage"].isna().map({True: "no upper bound ", False: ""}) + board[
        "auroc"
    ].isna().map({True: "no row ranking", False: ""})
    return board.sort_values(["family", "error"])


def leaderboard_figure(frames: Frames) -> Figure:
    rows = frames[EstimateRow].dropna(subset="target_error")
    board, canvas = _board(rows).query("family == 'all'"), Canvas(2, width=4.2, height=3.6)
    bars, points = canvas.axes
    sns.barplot(board, x="error", y="method", color=PALETTE[7], ax=bars)
    bars.set(xlabel="mean absolute error")
    for position, row in enumerate(board.itertuples()):
        if row.not_aligned:
            text = f" on {row.rows - row.not_aligned} of {row.rows} runs"
            bars.text(0, position, text, verticalalignment="center")
    best = [*board["method"][:3]]
    sns.scatterplot(
        rows[rows["method"].isin(best)],
        x="estimate",
        y="target_error",
        hue="method",
        style="method",
        palette=colours(best),
        s=45,
        ax=points,
    )
    diagonal(points)
    points.set(xlabel="estimated error", ylabel="true target error")
    return canvas.finish(
        "leaderboard",
        "Estimator leaderboard",
        "Left: shorter is better. Right: the three best, one point per pair, model and seed; above "
        "the diagonal an estimate is too hopeful. It extends Figure 9 of Chuang et al.",
    )
