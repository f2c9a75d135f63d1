"""Figures of the bounds."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.bounds.tables import PUBLISHED_FLATNESS, VARIANTS, named
from shiftbound.pipeline.analyses.common.columns import RUN, method_names, without_unscaled_twins
from shiftbound.pipeline.analyses.common.kl_curves import against_kl, with_line_names
from shiftbound.pipeline.analyses.common.titles import dataset_title, pair_titles, readable
from shiftbound.pipeline.analyses.estimates.rows import EstimateRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, colours, plain_log_axis
from shiftbound.rendering.table import averaged

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SEGMENTS = {
    "source_risk": ("source risk", PALETTE[0]),
    "adaptability": ("adaptability", PALETTE[1]),
    "divergence": ("divergence", PALETTE[9]),
    "hoeffding": ("Hoeffding's term", PALETTE[2]),
    "flatness": ("flatness", PALETTE[3]),
    "complexity": ("complexity", PALETTE[7]),
}
_MARKS: dict[str, tuple[str, dict[str, Any]]] = {
    "target_risk": (
        "true target risk",
        {"marker": "D", "color": "black", "edgecolors": "white", "s": 60},
    ),
    "proxy_risk": ("proxy risk", {"marker": "^", "color": "white", "edgecolors": "black", "s": 30}),
    "auto": (
        "estimate (auto)",
        {"marker": "o", "color": PALETTE[8], "edgecolors": "black", "s": 22},
    ),
    "upper": (
        "label-free upper bound (auto)",
        {"marker": "<", "color": PALETTE[8], "edgecolors": "black", "s": 34},
    ),
    "test_set_certificate": (
        "test-set certificate",
        {"marker": "|", "color": PALETTE[4], "s": 150, "linewidths": 2.4},
    ),
    "certificate": ("certificate", {"marker": "|", "color": "black", "s": 150, "linewidths": 1.8}),
}


def terms_name(dataset: str, method: str, model: str) -> str:
    return f"bounds_{dataset}_{model}" + ("" if method == "source_only" else f"_{method}")


def terms(frames: Frames, dataset: str, method: str, model: str) -> Figure:
    bounds = named(frames[BoundRow])
    bounds["bar"] = pair_titles(bounds) + ("\n" + bounds["training"]).where(
        bounds["method"] != "source_only", ""
    )
    bounds.loc[bounds["target_risk"].isna(), "bar"] += "\nno labels: some terms unavailable"
    bounds["divergence"] -= bounds["hoeffding"]
    if EstimateRow in frames:
        found = frames[EstimateRow].set_index([*RUN, "method"])
        estimates = found["estimate"].unstack("method").reindex(columns=["proxy_risk", "auto"])
        estimates["upper"] = found["upper"].unstack("method").get("auto", math.nan)
        bounds = bounds.merge(estimates.reset_index().assign(training="source only"), how="left")
    marks = [column for column in _MARKS if column in bounds]
    alike = bounds.groupby(["method", "model"]).get_group((method, model))
    rows = alike[alike["dataset"] == dataset]
    variants = [name for name in VARIANTS.values() if name in set(rows["variant"])]
    height = 1.0 + rows["bar"].nunique() * (0.36 if rows["bar"].str.contains("\n").any() else 0.26)
    columns, width = (2, 4.6) if len(variants) == 4 else (3, 3.6)
    canvas = Canvas(len(variants), columns, width, height, share_x=True, share_y=True)
    for axes, variant in zip(canvas.axes, variants, strict=True):
        _stack(axes, averaged(rows[rows["variant"] == variant], ["bar"], [*_SEGMENTS, *marks]))
        axes.set(title=variant, xlabel="error")
    canvas.axes[0].set_ylabel("source → target")
    return canvas.finish(
        terms_name(dataset, method, model),
        f"Bounds on {dataset_title(dataset, alike)}: the {readable(model)} model"
        + ("" if method == "source_only" else f" after {method_names(rows).iloc[0]}"),
        "Each bar is a bound as the sum of its terms, averaged over seeds. The diamond is the "
        "true Gibbs risk on the target, and the ticks are certificates. Past the dashed line "
        "a bound says nothing. The other marks need no target labels: they estimate or bound the "
        "source model's target error, and are not guarantees. The papers have no such figure.",
    )


def _stack(axes: Axes, means: pd.DataFrame) -> None:
    lengths = means[[*_SEGMENTS]]
    starts = lengths.cumsum(axis=1) - lengths
    for term, (label, colour) in _SEGMENTS.items():
        if term == "hoeffding" and not means[term].any():
            continue
        axes.barh(
            means["bar"], means[term], 0.72, starts[term], color=colour, label=label, linewidth=0
        )
    for column, (label, look) in _MARKS.items():
        if column not in means or means[column].isna().all():
            continue
        axes.scatter(means[column], means["bar"], label=label, zorder=3, clip_on=False, **look)
    axes.axvline(1, color="0.4", linestyle="--", linewidth=0.8)
    axes.set_ylim(len(means) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)


def flatness(frames: Frames) -> Figure:
    rows = _with_flatness(frames)
    if (rows["method"] == "source_only").any():  # as in the paper
        rows = rows[rows["method"] == "source_only"]
    canvas = Canvas(1, width=6)
    axes, edges = canvas.axes[0], np.linspace(0, max(rows["flatness"].max(), 0.04), 31)
    by_model = {readable(model): rho for model, rho in rows.groupby("model")["flatness"]}
    labels = [f"{model}: mean {rho.mean():.3f}" for model, rho in by_model.items()]
    axes.hist([*by_model.values()], [*edges], stacked=True, histtype="stepfilled", label=labels)
    axes.locator_params(axis="y", integer=True)
    for name, (mean, sd), style in (
        ("all", (rows["flatness"].mean(), rows["flatness"].std(ddof=0)), "-"),
        ("published", PUBLISHED_FLATNESS, "--"),
    ):
        label = f"{name}: mean {mean:.3f}, SD {sd:.2g}"
        axes.axvline(mean, color="0.2", linestyle=style, label=label)
    axes.set(xlabel="flatness (rho)", ylabel="posteriors")
    return canvas.finish(
        "sicilia_figure3",
        "Sicilia et al., Figure 3: flatness",
        "Rho is how far the Gibbs risk is from the mean network's, on source plus target. Near 0, "
        "Theorem 6 costs little.",
    )


def flatness_against_kl(frames: Frames) -> Figure:
    rows = _with_flatness(frames)
    adapted = rows[rows["method"] != "source_only"]
    return (_by_prior(with_line_names(adapted)) if len(adapted) else _unadapted(rows)).finish(
        "sicilia_figure8",
        "Sicilia et al., Figure 8: flatness against KL",
        "Each dot is a posterior. The paper finds that, for one prior, rho falls as a weaker "
        "damping lets the KL rise, and that it rises with the prior's SD. "
        + (
            "So each prior has its own panel and scale. Lines join a pair's medians over seeds."
            if len(adapted)
            else "This study varies neither, so it cannot test that."
        ),
    )


def _with_flatness(frames: Frames) -> pd.DataFrame:
    return without_unscaled_twins(frames[BoundRow]).query("theorem == 'thm6' and flatness.notna()")


def _by_prior(rows: pd.DataFrame) -> Canvas:
    priors, palette = rows.groupby("prior_sd"), colours(sorted(rows["line"]))
    canvas = Canvas(len(priors) + (len(priors) > 1))
    for axes, (prior_sd, of_prior) in zip(canvas.axes, priors, strict=False):
        against_kl(axes, of_prior, "flatness", palette)
        axes.set(title=f"Prior SD {prior_sd:g}", ylabel="flatness (rho)", ylim=(0, None))
    if len(priors) > 1:
        axes, counts = canvas.axes[-1], rows.groupby("damping")["prior_sd"].transform("nunique")
        for name, line in rows[counts == counts.max()].groupby("line"):
            axes.plot(line.groupby("prior_sd")["flatness"].median(), "o-", color=palette[name])
        axes.set(title="At the same dampings", xlabel="the prior's SD", ylabel="flatness (rho)")
    return canvas


def _unadapted(rows: pd.DataFrame) -> Canvas:
    priors = rows.groupby("prior_sd")
    canvas = Canvas(len(priors))
    for axes, (prior_sd, of_prior) in zip(canvas.axes, priors, strict=True):
        axes.scatter(of_prior["kl"], of_prior["flatness"], 16, PALETTE[0], linewidths=0)
        axes.set(
            title=f"Prior SD {prior_sd:g}", xlabel="KL from the prior", ylabel="flatness (rho)"
        )
        plain_log_axis(axes)
    return canvas
