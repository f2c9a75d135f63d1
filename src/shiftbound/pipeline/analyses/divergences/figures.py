"""Figure 10 of Sicilia et al."""

from shiftbound.pipeline.analyses.common.columns import without_unscaled_twins
from shiftbound.pipeline.analyses.divergences.tables import PUBLISHED, with_error_gaps
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Canvas, Figure, diagonal

_KINDS = {
    "dependent": "Model-dependent",
    "independent": "Model-independent",
    "scores": "On the scores",
}
_CRITICS = {"paper": "the paper's critics", "tuned": "tuned critics", "guided": "guided critics"}


def divergence_against_gap(frames: Frames) -> Figure:
    rows = without_unscaled_twins(with_error_gaps(frames)).dropna(subset="error_gap")
    rows = rows.query("critics != 'none' and evaluation == 'in_sample'")
    groups = rows.groupby(["critics", "kind"])
    canvas = Canvas(
        len(groups), columns=3 if len(groups) % 3 == 0 else 2, width=4, share_x=True, share_y=True
    )
    for axes, ((critics, kind), group) in zip(canvas.axes, groups, strict=True):
        values = group[["divergence", "error_gap"]]
        x, y = values.to_numpy().T
        *_, cells = axes.hist2d(x, y, bins=20, range=[(0, 1)] * 2, cmin=1, cmap="crest", vmin=0)
        canvas.figure.colorbar(cells, label="rows")
        diagonal(axes)
        title = f"{_KINDS[kind]}, {_CRITICS[critics]}"
        if values.nunique().min() > 1:
            title += f"\nSpearman {values.corr('spearman').iloc[0, 1]:.2f}"
            if critics == "paper":
                title += f" (published {PUBLISHED[kind]['all']:.2f})"
        axes.set(title=title, xlabel="divergence", ylabel="error gap")
    return canvas.finish(
        "sicilia_figure10",
        "Sicilia et al., Figure 10: divergence against the error gap",
        "The rows behind Table 1. A divergence that ranks shifts well rises with the gap; one "
        "that saturates piles up at the right edge. The published values pool the paper's five "
        "datasets.",
    )
