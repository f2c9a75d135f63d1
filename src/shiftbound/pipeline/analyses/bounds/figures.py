"""Figures of the bounds."""

import math
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.bounds.tables import VARIANTS, named
from shiftbound.pipeline.analyses.common.columns import RUN, method_names, pair_names
from shiftbound.pipeline.analyses.estimates.rows import EstimateRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, plain_log_axis
from shiftbound.rendering.table import averaged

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
    bounds["bar"] = pair_names(bounds) + ("\n" + bounds["training"]).where(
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
    rows = bounds.groupby(["dataset", "method", "model"]).get_group((dataset, method, model))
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
        f"Bounds on {dataset}: {model}"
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
    bounds = frames[BoundRow].query("theorem == 'thm6' and flatness.notna()")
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


def flatness_against_kl(frames: Frames) -> Figure:
    bounds = frames[BoundRow].query("theorem == 'thm6' and flatness.notna()")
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
