"""Figures 2 to 10 of Sicilia et al. and their supplement."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns

from shiftbound.rendering.figure import PALETTE, Canvas, Figure, colours, diagonal, plain_log_axis
from shiftbound.report.columns import Frames, method_names, pair_names
from shiftbound.report.measurements import before_and_after_dann, least_of_seeds
from shiftbound.report.rankings import with_error_gaps


def figures(frames: Frames) -> Iterator[Figure]:
    if "bounds" in frames and len(
        flat := frames["bounds"].query("theorem == 'thm6' and flatness.notna()")
    ):
        yield _flatness(flat)
        yield _flatness_against_kl(flat)
    if "after_dann" in frames:
        yield _dann_terms(frames)
        yield _dann_errors(before_and_after_dann(frames))
    if "adaptability" in frames:
        yield from _adaptability(least_of_seeds(frames["adaptability"]))
        yield _target_errors(frames["models"])
        yield _germain(frames["germain"])
    if "divergences" in frames:
        rows = with_error_gaps(frames).query("critics != 'none' and evaluation == 'in_sample'")
        if len(rows := rows.dropna(subset="error_gap")):
            yield _divergence_against_gap(rows)


def _dann_terms(frames: Frames) -> Figure:
    bounds = frames["bounds"].query("method != 'source_only'")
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
        ("dependent", "divergence", "dependent divergence"),
        ("restricted_dependent", "divergence", "restricted dependent divergence"),
        ("restricted_independent", "divergence", "restricted independent divergence"),
    ]
    canvas, palette = Canvas(len(panels), width=2.9, share_x=True), colours(bounds["pair"])
    for axes, (kind, column, label) in zip(canvas.axes, panels, strict=True):
        rows = bounds[bounds["divergence_kind"] == kind]
        sns.scatterplot(rows, x="kl", y=column, hue="pair", style="pair", palette=palette, ax=axes)
        medians = (
            rows.groupby(["pair", "prior_sd", "damping"])[["kl", column]].median().reset_index()
        )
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
    before = frames["before_dann_divergence"]["divergence"].median()
    canvas.axes[1].axhline(before, color="0.3", linestyle=":", label="median before DANN")
    plain_log_axis(canvas.axes[0])
    return canvas.finish(
        "sicilia_figure2",
        "Sicilia et al., Figure 2: the terms after DANN",
        "Each point is one posterior, and each line joins a pair's medians over seeds. Further "
        "right, the posterior has moved further from the source-trained prior.",
    )


def _flatness(bounds: pd.DataFrame) -> Figure:
    names = bounds["model"] + ", " + method_names(bounds)
    moments = bounds.groupby(names)["flatness"].agg(
        lambda rho: f": mean {rho.mean():.3f}, SD {rho.std(ddof=0):.3f}"
    )
    canvas = Canvas(1, width=6)
    rows = bounds.assign(group=names + names.map(moments))
    sns.histplot(rows, x="flatness", hue="group", multiple="stack", bins=30, ax=canvas.axes[0])
    canvas.axes[0].set(xlabel="flatness (rho)", ylabel="posteriors")
    return canvas.finish(
        "sicilia_figure3",
        "Sicilia et al., Figure 3: flatness",
        "Rho is how far the Gibbs risk is from the mean network's, on source plus target. Near 0, "
        "Theorem 6 costs little. The paper has a mean of .007 and an SD of .01.",
    )


def _adaptability(least: pd.DataFrame) -> Iterator[Figure]:
    least = least.assign(kind=least["kind"].str.replace("_", "-"))
    reading = (
        "The sample-dependent adaptability is a joint training error; the sample-independent one "
        "is a hold-out bound. Each is the least over training seeds. Smaller is better."
    )
    edges = np.linspace(0, max(1.0, least["adaptability"].max()), 31)
    canvas = Canvas(2, share_y=True)
    for axes, (kind, rows) in zip(canvas.axes, least.groupby("kind"), strict=True):
        sns.histplot(rows, x="adaptability", bins=edges, ax=axes)
        axes.set(title=kind, ylabel="pairs and models")
    yield canvas.finish("sicilia_figure4", "Sicilia et al., Figure 4: adaptability", reading)
    canvas = Canvas(least["dataset"].nunique())
    for axes, (dataset, rows) in zip(canvas.axes, least.groupby("dataset"), strict=True):
        sns.histplot(rows, x="adaptability", hue="kind", bins=edges, ax=axes)
        axes.set(title=dataset, ylabel="pairs and models")
    yield canvas.finish(
        "sicilia_figure5", "Sicilia et al., Figure 5: adaptability by dataset", reading
    )


def _target_errors(models: pd.DataFrame) -> Figure:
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


def _germain(rows: pd.DataFrame) -> Figure:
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


def _flatness_against_kl(bounds: pd.DataFrame) -> Figure:
    canvas = Canvas(1, width=6, height=3.3)
    groups = method_names(bounds) + bounds["prior_sd"].map(", prior SD {:g}".format)
    sns.scatterplot(bounds, x="kl", y="flatness", hue=groups, style=groups, ax=canvas.axes[0])
    canvas.axes[0].set(xlabel="KL from the prior", ylabel="flatness (rho)")
    plain_log_axis(canvas.axes[0])
    return canvas.finish(
        "sicilia_figure8",
        "Sicilia et al., Figure 8: flatness against KL",
        "Each point is one posterior on one pair. The paper finds that rho falls with the KL and "
        "rises with the prior's SD.",
    )


def _dann_errors(rows: pd.DataFrame) -> Figure:
    canvas = Canvas(1, width=5, height=4)
    axes, rows = canvas.axes[0], rows.assign(pair=method_names(rows) + ": " + pair_names(rows))
    sns.scatterplot(
        rows, x="target_error_before", y="target_error", hue="pair", style="pair", s=45, ax=axes
    )
    diagonal(axes)
    axes.set(xlabel="target error before DANN", ylabel="target error after DANN")
    return canvas.finish(
        "sicilia_figure9",
        "Sicilia et al., Figure 9: target error before and after DANN",
        "Each point is one posterior's mean network. Below the diagonal, DANN helped.",
    )


def _divergence_against_gap(rows: pd.DataFrame) -> Figure:
    groups = rows.groupby(["critics", "kind"])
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
