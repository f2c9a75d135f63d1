"""Figures 2 and 9 of Sicilia et al.: the terms and the errors, before and after adaptation."""

from itertools import cycle

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.analyses.common.kl_curves import against_kl, with_line_names
from shiftbound.pipeline.analyses.dann.before_and_after import before_and_after
from shiftbound.pipeline.analyses.dann.rows import DivergenceBeforeDannRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import MARKERS, Canvas, Figure, colours, diagonal

_PANELS = [
    ("restricted_dependent", "adaptability", "Restricted adaptability"),
    ("dependent", "change", "Change in the dependent divergence"),
    ("restricted_dependent", "critic_divergence", "Restricted dependent divergence"),
    ("restricted_independent", "critic_divergence", "Restricted independent divergence"),
]


def terms(frames: Frames) -> Figure:
    rows = frames[BoundRow].query("method != 'source_only'")
    prior_sd = rows.groupby("prior_sd")["damping"].nunique().idxmax()
    before = frames[DivergenceBeforeDannRow].set_index(RUN)["divergence"].rename("before")
    rows = with_line_names(rows[rows["prior_sd"] == prior_sd].join(before, on=RUN))
    rows["change"] = rows["critic_divergence"] - rows["before"]
    canvas, palette = Canvas(len(_PANELS), 2, 3.8, 2.6), colours(sorted(rows["line"]))
    for axes, (kind, column, title) in zip(canvas.axes, _PANELS, strict=True):
        against_kl(axes, rows[rows["divergence_kind"] == kind], column, palette)
        axes.set(title=title, ylabel=column.removeprefix("critic_"))
        if column == "critic_divergence":
            axes.set_ylim(0, 1.05)
    canvas.axes[0].set_ylim(0, 1.1 * canvas.axes[0].get_ylim()[1])
    canvas.axes[1].axhline(0, color="0.3", linestyle="--", label="no change")
    return canvas.finish(
        "sicilia_figure2",
        "Sicilia et al., Figure 2: the terms after adaptation",
        f"Each dot is a posterior with prior SD {prior_sd:g}, and each line joins a pair's medians "
        "over seeds. The change in divergence is from that run's own source model, so below 0 "
        "adaptation has lowered it. The paper finds that it does, less so at a high KL, and that "
        "the adaptability falls with the KL.",
    )


def errors(frames: Frames) -> Figure:
    rows = with_line_names(before_and_after(frames).dropna(subset="target_error"))
    canvas, palette = Canvas(1, width=5, height=4), colours(sorted(rows["line"]))
    axes, columns = canvas.axes[0], ["target_error_before", "target_error"]
    for (name, line), marker in zip(rows.groupby("line"), cycle(MARKERS)):
        axes.scatter(*line[columns].to_numpy().T, color=palette[name], marker=marker, label=name)
    diagonal(axes)
    limits = (0, 1.1 * max(rows[columns].max().max(), 0.1))
    axes.set(xlabel="target error before adaptation", ylabel="target error after adaptation")
    axes.set(xlim=limits, ylim=limits)
    return canvas.finish(
        "sicilia_figure9",
        "Sicilia et al., Figure 9: target error before and after adaptation",
        "Each point is one posterior's mean network. Below the diagonal it beats its prior, "
        "which has trained for less long: the table of methods has the fair control.",
    )
