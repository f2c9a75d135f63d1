"""The label-free estimators, against the truth."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import DOMAINS
from shiftbound.pipeline.analyses.common.correlations import mean_interval
from shiftbound.pipeline.analyses.common.titles import readable
from shiftbound.pipeline.analyses.estimates.rows import EstimateRow
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import MARKERS, PALETTE, Canvas, Figure, diagonal
from shiftbound.rendering.table import Table, averaged

_ENDS = ["error_low", "error_high"]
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
        "Mean absolute error of each estimator, with a 95% bootstrap interval over pairs; how "
        "often its upper bound covers the true error, and how far from it that lies; and how well "
        "it ranks the wrong rows (AUROC). "
        "Runs in which no check model aligned have no estimate, and are only counted."
    )
    shown = board[["family", "method", "error", *_ENDS, *board.columns[3:].drop(_ENDS)]]
    return Table("leaderboard", "Estimator leaderboard", caption, board, shown)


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
    ends = pd.DataFrame([_interval(group) for _, group in groups], columns=_ENDS)
    lacking = {
        "no upper bound": board["coverage"].isna(),
        "no row ranking": board["auroc"].isna(),
        "no interval from under 3 pairs": ends["error_low"].isna(),
    }
    board["note"] = ["; ".join(row.index[row]) for _, row in pd.DataFrame(lacking).iterrows()]
    return board.join(ends).sort_values(["family", "error"])


def _interval(rows: pd.DataFrame) -> tuple[float, float]:
    rows = rows.dropna(subset="error")
    return mean_interval(rows["error"].to_numpy(), rows.groupby(DOMAINS).ngroup().to_numpy())


def leaderboard_figure(frames: Frames) -> Figure:
    rows = frames[EstimateRow].dropna(subset="target_error")
    board, canvas = _board(rows).query("family == 'all'"), Canvas(2, width=4.2, height=3.6)
    (bars, points), places = canvas.axes, range(len(board))
    bars.barh(places, board["error"], color="0.75")
    bars.hlines(places, board["error_low"], board["error_high"], color="black")
    names = [
        readable(row.method)
        + (f"\n({row.rows - row.not_aligned} of {row.rows} runs)" if row.not_aligned else "")
        for row in board.itertuples()
    ]
    bars.set_yticks(places, names)
    bars.set(xlabel="mean absolute error", ylabel="estimator", ylim=(len(board) - 0.5, -0.5))
    bars.grid(axis="y", visible=False)
    for method, colour, marker in zip(board["method"][:3], PALETTE, MARKERS, strict=False):
        x, y = rows.loc[rows["method"] == method, ["estimate", "target_error"]].to_numpy().T
        points.scatter(x, y, 20, colour, marker=marker, alpha=0.7, lw=0, label=readable(method))
    diagonal(points)
    points.set(xlabel="estimated error", ylabel="true target error")
    return canvas.finish(
        "leaderboard",
        "Estimator leaderboard",
        "Left: shorter is better, and the lines are 95% bootstrap intervals over pairs. Right: the "
        "three best, one point per pair, model and seed; above the diagonal an estimate is too "
        "hopeful. It extends Figure 9 of Chuang et al.",
    )
