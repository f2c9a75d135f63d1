"""The comparison of methods with their controls: a table and a figure for a paper."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import RUN, short_trainings, trainings
from shiftbound.pipeline.analyses.common.titles import readable
from shiftbound.pipeline.analyses.dann.adapted import theorem_6
from shiftbound.pipeline.analyses.dann.over_seeds import (
    as_text,
    over_seeds,
    with_pairs,
    without_constants,
)
from shiftbound.pipeline.analyses.dann.rows import SETTING, CriterionRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import PALETTE, Canvas, Figure
from shiftbound.rendering.table import Table
from shiftbound.settings.objectives import CONTROL

_GROUP = ["dataset", "model"]
_MOST_SPARSE_COLUMNS = 8
_CONTROL_IS = (
    "The control, 'no penalty', has the same prior, batches and schedule as each method, and "
    "differences from it are paired by seed."
)


def paired(frames: Frames) -> pd.DataFrame:
    """Each posterior's target risk, and its `difference` from its own control's."""
    rows, same = theorem_6(frames).dropna(subset="target_risk"), [*RUN, "prior_sd", "damping"]
    controls = rows.loc[rows["method"] == CONTROL, [*same, "target_risk"]]
    rows = rows.merge(controls, "left", same, suffixes=("", "_of_control"))
    is_adapted = ~rows["method"].isin([CONTROL, "source_only"])
    rows["difference"] = (rows["target_risk"] - rows["target_risk_of_control"]).where(is_adapted)
    if CriterionRow in frames:
        auto = frames[CriterionRow].query("criterion == 'auto'")
        rows = rows.merge(auto[[*RUN, *SETTING, "estimate"]], "left")
    rows = rows.sort_values(_GROUP, kind="stable")
    return with_pairs(rows).assign(training=trainings(rows), label=short_trainings(rows))


def table(frames: Frames) -> Table:
    rows = paired(frames)
    keys = [*_GROUP, "training", "pair", "method", "label"]
    risk, difference = (over_seeds(rows, keys, name) for name in ("target_risk", "difference"))
    tidy = risk[["mean", "std", "count"]].assign(
        note=(risk["count"] < 2).map({True: "one seed has no SD or interval; ", False: ""})
        + difference["mean"].isna().map({True: "a baseline has no control", False: ""}),
        low=risk["mean"] - risk["margin"],
        high=risk["mean"] + risk["margin"],
        difference=difference["mean"],
        difference_low=difference["mean"] - difference["margin"],
        difference_high=difference["mean"] + difference["margin"],
    )
    tidy = tidy.assign(note=tidy["note"].str.removesuffix("; ")).reset_index(["method", "label"])
    # New columns go last, for those who read the file by position.
    tidy = tidy[[*tidy.columns[2:], "method", "label"]].reset_index()

    shown, lowest = _shown(rows)
    shown, where = without_constants(shown, _GROUP)
    bold = [(row, shown.columns.get_loc(column)) for row, column in lowest]
    return Table("methods", "Methods by pair", _caption(rows, shown) + where, tidy, shown, bold)


def _shown(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[tuple[int, str]]]:
    """With the row and column of each lowest risk that has a rival."""
    by_row = _pairs_suit_rows(rows)
    group = [*_GROUP, "pair"] if by_row else _GROUP
    keys = [*group, "label"]
    parts = [("risk", rows)] if by_row else rows.groupby("pair")
    risks = {str(name): over_seeds(part, keys, "target_risk") for name, part in parts}
    if rows.groupby(group)["pair"].nunique().max() > 1:
        risks["mean"] = over_seeds(rows, keys, "target_risk")
    columns = {name: as_text(found) for name, found in risks.items()}
    if len(adapted := rows.dropna(subset="difference")):
        columns["vs. control"] = as_text(over_seeds(adapted, keys, "difference"), signed=True)
        for name, column in (("estimate", "estimate"), ("certificate", "direct_certificate")):
            if column in rows and len(known := rows.dropna(subset=column)):
                columns[name] = over_seeds(known, keys, column)["mean"].map("{:.3f}".format)
    index = pd.MultiIndex.from_frame(rows[keys].drop_duplicates().sort_values(group, kind="stable"))
    shown = pd.DataFrame({name: column.reindex(index) for name, column in columns.items()})

    lowest = []
    for name, found in risks.items():
        means = found["mean"].round(3)
        rivals = means.groupby(group)
        best = means[(means == rivals.transform("min")) & (rivals.transform("size") > 1)]
        lowest += [(int(row), name) for row in index.get_indexer(best.index)]
    return shown.fillna("").reset_index().rename(columns={"label": "method"}), lowest


def _pairs_suit_rows(rows: pd.DataFrame) -> bool:
    """A column for each pair would be too wide, and mostly empty, if datasets share few pairs."""
    pairs, of_each = rows["pair"].nunique(), rows.groupby(_GROUP)["pair"].nunique()
    return bool(pairs > _MOST_SPARSE_COLUMNS and of_each.mean() <= pairs / 2)


def _caption(rows: pd.DataFrame, shown: pd.DataFrame) -> str:
    sentences = [
        "Gibbs risk on the target: the mean over seeds, ± half of its 95% interval if there are "
        "several. The lowest is in bold; finding it takes target labels."
    ]
    if "vs. control" in shown:
        sentences.append(_CONTROL_IS)
        if (rows["method"] == "source_only").any():
            sentences.append("'Source only' trains differently, so it is no control.")
    if "estimate" in shown:
        sentences.append("The estimate is auto's of the mean network's error, without labels.")
    if "certificate" in shown:
        sentences.append("The certificate is the mean of the runs' direct certificates.")
    return " ".join(sentences)


def findings(table: pd.DataFrame) -> Iterator[str]:
    for (dataset, model), rows in table.dropna(subset="difference").groupby(_GROUP):
        label = rows.groupby("label", sort=False)["mean"].mean().idxmin()
        best = rows[rows["label"] == label]
        low, high = best["difference_low"], best["difference_high"]
        if high.isna().all():
            evidence = "one seed, so no interval"
        elif len(best) == 1:
            evidence = f"95% interval {low.item():+.3f} to {high.item():+.3f}"
        else:
            evidence = f"its 95% interval is below 0 on {(high < 0).sum()} of {len(best)} pairs"
        yield (
            f"{dataset}, {model}: the best adaptation is {label}, with a target risk of "
            f"{best['mean'].mean():.3f}. That is {best['difference'].mean():+z.3f} against the "
            f"same training with no penalty ({evidence})."
        )


def figure(frames: Frames) -> Figure:
    rows = paired(frames).query("method != 'source_only'")
    panels, labels = rows.groupby([*_GROUP, "pair"]), [*rows["label"].unique()]
    canvas = Canvas(len(panels), 3, 4.2, 0.8 + 0.26 * len(labels), share_y=True)
    for axes, ((dataset, model, pair), of_pair) in zip(canvas.axes, panels, strict=True):
        of_pair = of_pair.assign(place=of_pair["label"].map(labels.index))
        risk = over_seeds(of_pair, ["place"], "target_risk")
        dots = axes.errorbar(
            risk["mean"], risk.index, xerr=risk["margin"], fmt="o", color=PALETTE[0]
        )
        if "estimate" in of_pair and of_pair["estimate"].notna().any():
            dots.set_label("risk")  # alone, it needs no legend
            means = over_seeds(of_pair, ["place"], "estimate")["mean"]
            axes.plot(means, means.index, "D", color=PALETTE[1], fillstyle="none", label="estimate")
        controls = of_pair[of_pair["method"] == CONTROL]
        if controls["label"].nunique() == 1:
            axes.axvline(controls["target_risk"].mean(), color="0.4", linestyle="--", linewidth=0.8)
        is_alone = rows.groupby(_GROUP).ngroups == 1
        title = pair if is_alone else f"{dataset}, {model}\n{pair}"
        axes.set(title=readable(title), xlabel="target risk")
        axes.locator_params(axis="x", nbins=5)
    canvas.axes[0].set_yticks(range(len(labels)), labels)
    canvas.axes[0].set(ylabel="method", ylim=(len(labels) - 0.5, -0.5))
    return canvas.finish(
        "methods",
        "Methods and their control",
        "Gibbs risk on the target: means over seeds, with 95% intervals if there are several. "
        "'No penalty' is the same training without the method. A diamond is auto's estimate of "
        "the mean network's error, made without target labels. The papers have no such figure.",
    )
