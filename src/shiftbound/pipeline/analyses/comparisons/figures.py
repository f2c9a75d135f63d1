"""Figures 4 to 7 of Sicilia et al. and their supplement."""

import numpy as np
import pandas as pd
import seaborn as sns

from shiftbound.pipeline.analyses.comparisons.rows import AdaptabilityRow, GermainRow
from shiftbound.pipeline.analyses.comparisons.tables import least_of_seeds
from shiftbound.pipeline.artifacts import Array
from shiftbound.pipeline.planning.rows import ModelRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Canvas, Figure, colours

_ADAPTABILITY = (
    "The sample-dependent adaptability is a joint training error; the sample-independent one "
    "is a hold-out bound. Each is the least over training seeds. Smaller is better."
)


def adaptability(frames: Frames) -> Figure:
    least, edges = _least_and_bin_edges(frames)
    canvas = Canvas(2, share_y=True)
    for axes, (kind, rows) in zip(canvas.axes, least.groupby("kind"), strict=True):
        sns.histplot(rows, x="adaptability", bins=edges, ax=axes)
        axes.set(title=kind, ylabel="pairs and models")
    return canvas.finish("sicilia_figure4", "Sicilia et al., Figure 4: adaptability", _ADAPTABILITY)


def adaptability_by_dataset(frames: Frames) -> Figure:
    least, edges = _least_and_bin_edges(frames)
    canvas = Canvas(least["dataset"].nunique())
    for axes, (dataset, rows) in zip(canvas.axes, least.groupby("dataset"), strict=True):
        sns.histplot(rows, x="adaptability", hue="kind", bins=edges, ax=axes)
        axes.set(title=dataset, ylabel="pairs and models")
    title = "Sicilia et al., Figure 5: adaptability by dataset"
    return canvas.finish("sicilia_figure5", title, _ADAPTABILITY)


def _least_and_bin_edges(frames: Frames) -> tuple[pd.DataFrame, Array]:
    least = least_of_seeds(frames[AdaptabilityRow])
    edges = np.linspace(0, max(1.0, least["adaptability"].max()), 31)
    return least.assign(kind=least["kind"].str.replace("_", "-")), edges


def target_errors(frames: Frames) -> Figure:
    models = frames[ModelRow]
    compared = models[
        models["dataset"].isin(models.query("state == 'untrained'")["dataset"])
    ].query("note == ''")
    setting = np.where(compared["scenario"] == "within_domain", "within a domain", "across domains")
    canvas, palette = Canvas(len(set(setting))), colours(["trained", "untrained"])
    for axes, (name, rows) in zip(canvas.axes, compared.groupby(setting), strict=True):
        sns.histplot(
            rows, x="target_error", hue="state", palette=palette, bins=25, binrange=(0, 1), ax=axes
        )
        axes.set(title=name, xlabel="target error", ylabel="models")
    return canvas.finish(
        "sicilia_figure6",
        "Sicilia et al., Figure 6: trained and untrained models",
        "The further the trained models lie to the left of the untrained, the more of what they "
        "learned on the source carries over.",
    )


def germain(frames: Frames) -> Figure:
    rows = frames[GermainRow]
    canvas = Canvas(2, share_x=True, share_y=True)
    titles = {
        "adaptability": "as estimated",
        "penalised_adaptability": "with the Monte Carlo penalty",
    }
    for axes, (column, title) in zip(canvas.axes, titles.items(), strict=True):
        sns.histplot(
            rows,
            x=column,
            bins=30,
            binrange=(0, max(1, rows[list(titles)].max(axis=None))),
            ax=axes,
        )
        axes.set(title=title, xlabel="Germain et al.'s adaptability", ylabel="posteriors")
    return canvas.finish(
        "sicilia_figure7",
        "Sicilia et al., Figure 7: Germain et al.'s adaptability",
        "The gap between source and target in how often two draws are both wrong. The supplement "
        "adds Hoeffding's term for 100 draws on each side, as on the right. Smaller is better.",
    )
