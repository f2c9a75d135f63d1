"""Figure 10 of Sicilia et al."""

import seaborn as sns

from shiftbound.pipeline.analyses.divergences.tables import with_error_gaps
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, diagonal


def divergence_against_gap(frames: Frames) -> Figure:
    rows = with_error_gaps(frames).query("critics != 'none' and evaluation == 'in_sample'")
    groups = rows.dropna(subset="error_gap").groupby(["critics", "kind"])
    canvas = Canvas(len(groups), columns=3, share_x=True, share_y=True)
    for axes, ((critics, kind), group) in zip(canvas.axes, groups, strict=True):
        sns.histplot(
            group,
            x="divergence",
            y="error_gap",
            bins=20,
            binrange=(0, 1),
            color=PALETTE[0],
            cbar=True,
            cbar_kws={"label": "rows"},
            vmin=0,
            ax=axes,
        )
        diagonal(axes)
        axes.set(title=f"{kind}, {critics} critics", ylabel="error gap")
    return canvas.finish(
        "sicilia_figure10",
        "Sicilia et al., Figure 10: divergence against the error gap",
        "The rows behind Table 1. A divergence that ranks shifts well rises with the gap; one "
        "that saturates piles up at the right edge.",
    )
