"""Tables and figures of the bounds."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from shiftbound.rendering.figure import PALETTE, Canvas, Figure
from shiftbound.rendering.table import Table, averaged, mean_and_sd
from shiftbound.report.columns import DOMAINS, RUN, Frames, method_names, pair_names

TERMS = ["source_risk", "adaptability", "divergence", "flatness", "complexity"]
VARIANTS = {
    ("thm2", "independent"): "Theorem 2, independent",
    ("thm2", "dependent"): "Theorem 2, dependent (Eq. 16)",
    ("thm6", "dependent"): "Theorem 6",
    ("cor1", "restricted_independent"): "Corollary 1, independent",
    ("cor1", "restricted_dependent"): "Corollary 1, dependent",
}
_TOTALS = ["bound", "certificate", "direct_certificate", "target_risk"]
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


def named(bounds: pd.DataFrame) -> pd.DataFrame:
    """With readable names for the theorem, and for the way the posterior was trained."""
    variants = [
        VARIANTS[key] for key in zip(bounds["theorem"], bounds["divergence_kind"], strict=True)
    ]
    sweep = (
        " SD "
        + bounds["prior_sd"].map("{:g}".format)
        + ", damping "
        + bounds["damping"].map("{:g}".format)
    )
    training = (method_names(bounds) + "," + sweep).where(
        bounds["method"] != "source_only", "source only"
    )
    return bounds.assign(variant=variants, training=training)


def tables(frames: Frames) -> Iterator[Table]:
    if "bounds" not in frames:
        return
    bounds = frames["bounds"]
    shown = averaged(named(bounds), [*DOMAINS, "model", "training", "variant"], [*TERMS, *_TOTALS])
    caption = (
        "Means over seeds. The bound is the theorem as printed, and is an estimate, because "
        "trained critics can miss the supremum. Each certificate in the CSV is a guarantee with "
        "probability 1 - delta if the target rows are i.i.d.; it needs target labels. The direct "
        "certificate is never looser, so the theorems' worth is in explaining the risk by terms."
    )
    yield Table("bounds", "Bounds, term by term", caption, bounds, shown)
    if len(adapted := named(bounds).query("theorem == 'thm6'").dropna(subset="target_risk")):
        yield _methods(adapted)
    if len(cost := _shortcut_cost(bounds)):
        columns = [column for column in cost if column not in RUN]
        caption = (
            "Theorem 6 trains critics against the mean network only, and pays the flatness. Eq. 16 "
            "trains them against each of k draws, and pays Hoeffding's term. A negative cost means "
            "that the shortcut is also the tighter."
        )
        yield Table(
            "shortcut",
            "What Theorem 6's shortcut costs",
            caption,
            cost,
            averaged(cost, ["dataset", "model"], columns),
        )


def _methods(bounds: pd.DataFrame) -> Table:
    rows = bounds.assign(pair=pair_names(bounds).str.replace("→", "to"))
    keys = ["dataset", "model", "training"]
    by_seed = rows.groupby([*keys, "pair", "split_seed", "seed"])["target_risk"].mean()
    over_seeds = by_seed.groupby([*keys, "pair"])
    tidy = over_seeds.agg(["mean", "std", "count"]).reset_index()
    tidy["note"] = tidy["std"].isna().map({True: "one seed has no SD", False: ""})
    shown = over_seeds.agg(mean_and_sd).unstack("pair", fill_value="").reset_index()
    caption = "Gibbs risk on the target, as mean ± SD over seeds."
    return Table("methods", "Methods by pair", caption, tidy, shown)


def _shortcut_cost(bounds: pd.DataFrame) -> pd.DataFrame:
    dependent = bounds.dropna(subset="bound").query(
        "method == 'source_only' and divergence_kind == 'dependent'"
    )
    exact, shortcut = (dependent[dependent["theorem"] == name] for name in ("thm2", "thm6"))
    both = exact[[*RUN, "draws", "divergence", "bound"]].merge(
        shortcut[[*RUN, "divergence", "flatness", "bound"]], on=RUN, suffixes=("_eq16", "_thm6")
    )
    return both.assign(cost=both["bound_thm6"] - both["bound_eq16"])


def figures(frames: Frames) -> Iterator[Figure]:
    if "bounds" not in frames:
        return
    bounds = named(frames["bounds"])
    bounds["bar"] = pair_names(bounds) + ("\n" + bounds["training"]).where(
        bounds["method"] != "source_only", ""
    )
    bounds.loc[bounds["target_risk"].isna(), "bar"] += "\nno labels: some terms unavailable"
    if "estimates" in frames:
        estimates = frames["estimates"].pivot_table("estimate", RUN, "method").reset_index()
        bounds = bounds.merge(estimates.assign(training="source only"), how="left")
    marks = [column for column in _MARKS if column in bounds]
    for (dataset, method, model), rows in bounds.groupby(["dataset", "method", "model"]):
        variants = [name for name in VARIANTS.values() if name in set(rows["variant"])]
        height = 1.0 + rows["bar"].nunique() * (
            0.36 if rows["bar"].str.contains("\n").any() else 0.26
        )
        canvas = Canvas(len(variants), width=3.6, height=height, share_x=True, share_y=True)
        for axes, variant in zip(canvas.axes, variants, strict=True):
            _stack(axes, averaged(rows[rows["variant"] == variant], ["bar"], [*TERMS, *marks]))
            axes.set(title=variant, xlabel="error")
        canvas.axes[0].set_ylabel("source → target")
        yield canvas.finish(
            f"bounds_{dataset}_{model}" + ("" if method == "source_only" else f"_{method}"),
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
