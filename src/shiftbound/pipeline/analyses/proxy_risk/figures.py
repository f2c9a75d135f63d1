"""Figure 9 of Chuang et al."""

import seaborn as sns

from shiftbound.pipeline.analyses.proxy_risk.rows import ProxyRow
from shiftbound.pipeline.analyses.proxy_risk.tables import estimates
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Canvas, Figure, colours, diagonal


def estimated_against_true(frames: Frames) -> Figure:
    rows = estimates(frames[ProxyRow])
    rows = rows.assign(method=rows["method"].str.replace("_", " "))
    groups, palette = rows.groupby(["dataset", "candidate"]), colours(sorted(rows["method"]))
    canvas = Canvas(len(groups), height=3.2)
    for axes, ((dataset, candidate), group) in zip(canvas.axes, groups, strict=True):
        sns.scatterplot(
            group,
            x="estimate",
            y="target_error",
            hue="method",
            style="method",
            hue_order=[*palette],
            style_order=[*palette],
            palette=palette,
            s=45,
            ax=axes,
        )
        diagonal(axes)
        axes.set(
            title=f"{dataset}, {candidate}", xlabel="estimated error", ylabel="true target error"
        )
    return canvas.finish(
        "chuang_figure9",
        "Chuang et al., Figure 9: estimated against true error",
        "Each point is a pair and a seed. Below the diagonal a method overestimates the error.",
    )
