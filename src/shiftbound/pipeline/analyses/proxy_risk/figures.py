"""Figure 9 of Chuang et al."""

from typing import TYPE_CHECKING

import pandas as pd

from shiftbound.pipeline.analyses.common.titles import data_titles, readable
from shiftbound.pipeline.analyses.proxy_risk.rows import ProxyRow
from shiftbound.pipeline.analyses.proxy_risk.tables import TABLE1, estimates
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, diagonal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BOUND = {"supervised": "ben_david", "dann": "ben_david_invariant"}


def estimated_against_true(frames: Frames) -> Figure:
    rows = estimates(frames[ProxyRow])
    groups = rows.groupby([data_titles(rows), "candidate"])
    canvas = Canvas(3 * len(groups), columns=3, height=3.1)
    panels = iter(canvas.axes)
    for (data, candidate), group in groups:
        methods = {
            "proxy_risk": "proxy risk",
            _BOUND[candidate]: "Ben-David's bound",
            "confidence_score": "confidence score",
        }
        drawn = group[group["method"].isin([*methods, "proxy_risk_complex"])]
        top = 1.05 * max(drawn[["estimate", "target_error"]].max().max(), 0.1)
        for method, name in methods.items():
            axes = next(panels)
            accuracy = _panel(axes, group, method)
            diagonal(axes)
            axes.set(title=f"{data}, {readable(candidate)}\n{accuracy}", ylim=(0, top))
            axes.set(xlabel=name, ylabel="true target error")
            axes.set_xlim(min(0, drawn["estimate"].min()), top)
    return canvas.finish(
        "chuang_figure9",
        "Chuang et al., Figure 9: estimated against true error",
        "Each point is a pair and a seed. Below the diagonal a method overestimates the error. "
        "Each title gives the mean absolute error of the dots.",
    )


def _panel(axes: Axes, group: pd.DataFrame, method: str) -> str:
    """Draw one method's points, and say how far off they are."""
    planned = group[group["method"] == method]
    if (rows := planned.dropna(subset="estimate")).empty:
        return NOT_ALIGNED
    axes.scatter(rows["estimate"], rows["target_error"], 22, PALETTE[0], alpha=0.8, linewidths=0)
    if len(others := group[group["method"] == f"{method}_complex"]):
        look = {"marker": "x", "linewidths": 0.9, "label": "with complex check models"}
        axes.scatter(others["estimate"], others["target_error"], 18, PALETTE[1], **look)  # type: ignore[arg-type]
    text = f"off by {(rows['estimate'] - rows['target_error']).abs().mean():.3f}"
    for published in rows[:1].merge(TABLE1)["published_error"]:
        text += f" (published {published:.3f})"
    return text if len(rows) == len(planned) else f"{text}\n{len(rows)} of {len(planned)} aligned"
