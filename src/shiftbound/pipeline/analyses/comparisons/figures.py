"""Figures 4 to 7 of Sicilia et al. and their supplement."""

import numpy as np
import pandas as pd

from shiftbound.pipeline.analyses.common.columns import without_unscaled_twins
from shiftbound.pipeline.analyses.common.titles import title
from shiftbound.pipeline.analyses.comparisons.rows import AdaptabilityRow, GermainRow
from shiftbound.pipeline.analyses.comparisons.tables import least_of_seeds
from shiftbound.pipeline.artifacts import Array
from shiftbound.pipeline.planning.rows import ModelRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, histogram

_ADAPTABILITY = (
    "The sample-dependent adaptability is a joint training error; the sample-independent one "
    "is a hold-out bound. Each is the least over training seeds. Smaller is better."
)


def adaptability(frames: Frames) -> Figure:
    least, edges = _least_and_bin_edges(frames)
    canvas, kinds = Canvas(2, share_y=True), without_unscaled_twins(least).groupby("kind")
    for axes, (kind, rows), colour in zip(canvas.axes, kinds, PALETTE, strict=False):
        histogram(axes, rows["adaptability"], edges, colour)
        axes.set(title=title(kind), xlabel="adaptability", ylabel="pairs and models")
    return canvas.finish("sicilia_figure4", "Sicilia et al., Figure 4: adaptability", _ADAPTABILITY)


def adaptability_by_dataset(frames: Frames) -> Figure:
    least, edges = _least_and_bin_edges(frames)
    canvas = Canvas(least["family"].nunique(), columns=3)
    for axes, (family, rows) in zip(canvas.axes, least.groupby("family"), strict=True):
        for (kind, of_kind), colour in zip(rows.groupby("kind"), PALETTE, strict=False):
            histogram(axes, of_kind["adaptability"], edges, colour, kind)
        axes.set(title=title(family), xlabel="adaptability", ylabel="pairs and models")
    heading = "Sicilia et al., Figure 5: adaptability by dataset"
    return canvas.finish("sicilia_figure5", heading, _ADAPTABILITY)


def _least_and_bin_edges(frames: Frames) -> tuple[pd.DataFrame, Array]:
    least = least_of_seeds(frames[AdaptabilityRow])
    edges = np.linspace(0, max(1.0, least["adaptability"].max()), 31)
    return least.assign(kind=least["kind"].str.replace("_", "-")), edges


def target_errors(frames: Frames) -> Figure:
    models = without_unscaled_twins(frames[ModelRow])
    compared = models[
        models["dataset"].isin(models.query("state == 'untrained'")["dataset"])
    ].query("note == ''")
    setting = np.where(compared["scenario"] == "within_domain", "Within a domain", "Across domains")
    canvas = Canvas(len(set(setting)))
    for axes, (name, rows) in zip(canvas.axes, compared.groupby(setting), strict=True):
        for (state, of_state), colour in zip(rows.groupby("state"), PALETTE, strict=False):
            histogram(axes, of_state["target_error"], np.linspace(0, 1, 26), colour, state)
        axes.set(title=name, xlabel="target error", ylabel="models")
    return canvas.finish(
        "sicilia_figure6",
        "Sicilia et al., Figure 6: trained and untrained models",
        "The further the trained models lie to the left of the untrained, the more of what they "
        "learned on the source carries over.",
    )


def germain(frames: Frames) -> Figure:
    rows = without_unscaled_twins(frames[GermainRow])
    canvas = Canvas(2, share_x=True, share_y=True)
    titles = {
        "adaptability": "As estimated",
        "penalised_adaptability": "With the Monte Carlo penalty",
    }
    edges = np.linspace(0, max(1, rows[list(titles)].max(axis=None)), 31)
    for axes, (column, heading) in zip(canvas.axes, titles.items(), strict=True):
        histogram(axes, rows[column], edges, PALETTE[0])
        axes.set(title=heading, xlabel="Germain et al.'s adaptability", ylabel="posteriors")
    return canvas.finish(
        "sicilia_figure7",
        "Sicilia et al., Figure 7: Germain et al.'s adaptability",
        "The gap between source and target in how often two draws are both wrong. The supplement "
        "adds Hoeffding's term for 100 draws on each side, as on the right. Smaller is better.",
    )
