"""Figures of the bounds."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.bounds.tables import TERMS, VARIANTS, named
from shiftbound.pipeline.analyses.common.columns import RUN, method_names, pair_names
from shiftbound.pipeline.analyses.estimates.rows import EstimateRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, plain_log_axis
from shiftbound.rendering.table import averaged

_MARKS = {
    "target_risk": (
        "true target risk",
        {"marker": "D", "color": "black", "edgecolors": "white", "s": 60},
    ),
    "proxy_risk": ("proxy risk", {"marker": "^", "color": "white", "edgecolors": "black", "s": 30}),
    "auto": (
        "estimate (auto)",
        {"marker": "o", "color": PALETTE[8], "edgecolors": "black", "s": 22},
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
    if EstimateRow in frames:
        estimates = frames[EstimateRow].pivot_table("estimate", RUN, "method").reset_index()
        bounds = bounds.merge(estimates.assign(training="source only"), how="left")
    marks = [column for column in _MARKS if column in bounds]
    rows = bounds.groupby(["dataset", "method", "model"]).get_group((dataset, method, model))
    variants = [name for name in VARIANTS.values() if name in set(rows["variant"])]
    height = 1.0 + rows["bar"].nunique() * (0.36 if rows["bar"].str.contains("\n").any() else 0.26)
    canvas = Canvas(len(variants), width=3.6, height=height, share_x=True, share_y=True)
    for axes, variant in zip(canvas.axes, variants, strict=True):
        _stack(axes, averaged(rows[rows["variant"] == variant], ["bar"], [*TERMS, *marks]))
        axes.set(title=variant, xlabel="error")
    canvas.axes[0].set_ylabel("source → target")
    return canvas.finish(
        terms_name(dataset, method, model),
        f"Bounds on {dataset}: {model}"
        + ("" if method == "source_only" else f" after {method_names(rows).iloc[0]}"),
        "Each bar is a bound as the sum of its terms, averaged over seeds. The diamond is the "
        "true Gibbs risk on the target, and the tick is the certificate. Past the dashed line "
        "a bound says nothing. A triangle or circle is a label-free estimate of the source "
        "model's target error. The papers have no such figure.",
    )


def _stack(axes: Axes, means: pd.DataFrame) -> None:
    starts = means[TERMS].cumsum(axis=1) - means[TERMS]
    for term, colour in zip(TERMS, (PALETTE[i] for i in (0, 1, 9, 3, 7)), strict=True):
        label = term.replace("_", " ")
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
