"""The label-free estimators, against the truth."""

from collections.abc import Iterator

import pandas as pd
import seaborn as sns

from shiftbound.rendering.figure import PALETTE, Canvas, Figure, colours, diagonal
from shiftbound.rendering.table import Table, averaged
from shiftbound.report.columns import DOMAINS, Frames

_NUMBERS = ["estimate", "upper", "target_error", "auroc"]


def tables(frames: Frames) -> Iterator[Table]:
    if "estimates" not in frames:
        return
    rows = frames["estimates"]
    caption = "Label-free estimates of each source model's target error, averaged over seeds."
    yield Table(
        "estimates",
        "Estimates",
        caption,
        rows,
        averaged(rows, [*DOMAINS, "model", "method"], _NUMBERS),
    )
    if len(board := _board(rows)):
        caption = (
            "Mean absolute error of each estimator; how often its ceiling covers the true error, "
            "and how far from it that lies; and how well it ranks the wrong rows (AUROC)."
        )
        yield Table("leaderboard", "Estimator leaderboard", caption, board, board)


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
        .assign(rows=groups.size())
        .reset_index()
    )
    board["note"] = board["coverage"].isna().map({True: "no ceiling ", False: ""}) + board[
        "auroc"
    ].isna().map({True: "no row ranking", False: ""})
    return board.sort_values(["family", "error"]) if len(board) else board


def figures(frames: Frames) -> Iterator[Figure]:
    if "estimates" not in frames:
        return
    rows = frames["estimates"].dropna(subset="target_error")
    if rows.empty:
        return
    board, canvas = _board(rows).query("family == 'all'"), Canvas(2, width=4.2, height=3.6)
    bars, points = canvas.axes
    sns.barplot(board, x="error", y="method", color=PALETTE[7], ax=bars)
    bars.set(xlabel="mean absolute error")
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
    yield canvas.finish(
        "leaderboard",
        "Estimator leaderboard",
        "Left: shorter is better. Right: the three best, one point per pair, model and seed; above "
        "the diagonal an estimate is too hopeful. It extends Figure 9 of Chuang et al.",
    )
