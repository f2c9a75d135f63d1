"""What the analysis reports, with the table and Figures 2 and 9 of before and after."""

import pandas as pd
import seaborn as sns

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.common.columns import (
    DOMAINS,
    RUN,
    method_names,
    pair_names,
    short_trainings,
    with_learning_check,
)
from shiftbound.pipeline.analyses.dann import adapted, methods, selection
from shiftbound.pipeline.analyses.dann.rows import (
    SETTING,
    AfterDannRow,
    BeforeDannRow,
    DivergenceBeforeDannRow,
)
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Canvas, Figure, colours, diagonal, plain_log_axis
from shiftbound.rendering.table import Table, averaged


def report(outputs: Outputs) -> None:
    rows = outputs.rows
    if any(rows.has_labels(row.run) for row in rows[BoundRow]):
        outputs.table("methods", adapted.KINDS, methods.table, methods.findings)
    if AfterDannRow not in rows:
        return
    kinds = [BeforeDannRow, DivergenceBeforeDannRow, AfterDannRow, BoundRow]
    outputs.table("selection", adapted.KINDS, selection.table, selection.findings)
    outputs.table("adapted", adapted.KINDS, adapted.table)
    outputs.table("dann", kinds, table)
    if any(rows.has_labels(row.run) for row in rows[AfterDannRow]):
        outputs.figure("methods", adapted.KINDS, methods.figure)
        outputs.figure("sicilia_figure2", kinds, terms_figure)
        outputs.figure("sicilia_figure9", kinds, errors_figure)


def table(frames: Frames) -> Table:
    rows = _before_and_after(frames)
    terms = ["target_error_before", "target_error", "divergence_before", "divergence", "kl"]
    named = rows.assign(training=short_trainings(rows))
    shown = averaged(named, [*DOMAINS, "model", "training"], [*terms, "restarts"])
    caption = "The mean network's error and dependent divergence, before and after adaptation."
    return Table("dann", "Adaptation with Gibbs predictors", caption, rows, shown)


def _before_and_after(frames: Frames) -> pd.DataFrame:
    before = frames[BeforeDannRow][[*RUN, "source_error", "target_error"]].merge(
        frames[DivergenceBeforeDannRow][[*RUN, "divergence"]], on=RUN
    )
    sweep = [*RUN, *SETTING]
    terms = frames[BoundRow].query("method != 'source_only' and theorem == 'thm6'")
    # As before DANN, the critics' own gap, which target labels have not raised.
    terms = terms.assign(divergence=terms["critic_divergence"])
    after = frames[AfterDannRow].merge(terms[[*sweep, "divergence", "kl"]], on=sweep)
    return with_learning_check(after).merge(before, on=RUN, suffixes=("", "_before"))


def terms_figure(frames: Frames) -> Figure:
    bounds = frames[BoundRow].query("method != 'source_only'")
    bounds = bounds.assign(
        pair=bounds["dataset"]
        + ", "
        + bounds["model"]
        + ", "
        + method_names(bounds)
        + ": "
        + pair_names(bounds)
    )
    panels = [
        ("restricted_dependent", "adaptability", "restricted adaptability"),
        ("dependent", "critic_divergence", "dependent divergence"),
        ("restricted_dependent", "critic_divergence", "restricted dependent divergence"),
        ("restricted_independent", "critic_divergence", "restricted independent divergence"),
    ]
    canvas, palette = Canvas(len(panels), width=2.9, share_x=True), colours(bounds["pair"])
    for axes, (kind, column, label) in zip(canvas.axes, panels, strict=True):
        rows = bounds[bounds["divergence_kind"] == kind]
        sns.scatterplot(rows, x="kl", y=column, hue="pair", style="pair", palette=palette, ax=axes)
        medians = rows.groupby(["pair", *SETTING])[["kl", column]].median().reset_index()
        sns.lineplot(
            medians,
            x="kl",
            y=column,
            hue="pair",
            palette=palette,
            errorbar=None,
            legend=False,
            ax=axes,
        )
        axes.set(xlabel="KL from the prior", ylabel=label)
    before = frames[DivergenceBeforeDannRow]["divergence"].median()
    canvas.axes[1].axhline(before, color="0.3", linestyle=":", label="median before adaptation")
    plain_log_axis(canvas.axes[0])
    return canvas.finish(
        "sicilia_figure2",
        "Sicilia et al., Figure 2: the terms after adaptation",
        "Each point is one posterior, and each line joins a pair's medians over seeds. Further "
        "right, the posterior has moved further from the source-trained prior.",
    )


def errors_figure(frames: Frames) -> Figure:
    rows = _before_and_after(frames).dropna(subset="target_error")
    canvas = Canvas(1, width=5, height=4)
    axes, rows = canvas.axes[0], rows.assign(pair=method_names(rows) + ": " + pair_names(rows))
    sns.scatterplot(
        rows, x="target_error_before", y="target_error", hue="pair", style="pair", s=45, ax=axes
    )
    diagonal(axes)
    axes.set(xlabel="target error before adaptation", ylabel="target error after adaptation")
    return canvas.finish(
        "sicilia_figure9",
        "Sicilia et al., Figure 9: target error before and after adaptation",
        "Each point is one posterior's mean network. Below the diagonal it beats its prior, "
        "which has trained for less long: the table of methods has the fair control.",
    )
