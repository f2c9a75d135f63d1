"""Tables of the bounds."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.bounds.tasks import REPEATS
from shiftbound.pipeline.analyses.common.columns import DOMAINS, RUN, short_trainings
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table, averaged

TERMS = ["source_risk", "adaptability", "divergence", "flatness", "complexity"]
VARIANTS = {
    ("thm2", "independent"): "Theorem 2, independent",
    ("thm2", "dependent"): "Theorem 2, dependent (Eq. 16)",
    ("thm6", "dependent"): "Theorem 6",
    ("cor1", "scores"): "Corollary 1, on the scores",
    ("cor1", "restricted_independent"): "Corollary 1, independent",
    ("cor1", "restricted_dependent"): "Corollary 1, dependent",
}
PUBLISHED_FLATNESS = (0.007, 0.01)
"""The mean and the SD in Figure 3 of Sicilia et al."""
_TOTALS = ["bound", "certificate", "direct_certificate", "test_set_certificate", "target_risk"]


def named(bounds: pd.DataFrame) -> pd.DataFrame:
    """With readable names for the theorem, and for the way the posterior was trained."""
    variants = [
        VARIANTS[key] for key in zip(bounds["theorem"], bounds["divergence_kind"], strict=True)
    ]
    return bounds.assign(variant=variants, training=short_trainings(bounds))


def bounds(frames: Frames) -> Table:
    rows = frames[BoundRow]
    shown = averaged(named(rows), [*DOMAINS, "model", "training", "variant"], [*TERMS, *_TOTALS])
    caption = (
        "Means over seeds. The bound is the sum of the theorem's terms, with the largest gap that "
        "any pair of networks attained as its divergence, so it is never below the target risk "
        "beside it. Each certificate in the CSV is a guarantee on the population risk, with "
        "probability 1 - delta if the target rows are i.i.d. All need target labels. The direct "
        "and test-set certificates use the target risk itself, so the theorems' worth is in "
        "explaining that risk by terms."
    )
    return Table("bounds", "Bounds, term by term", caption, rows, shown)


def findings(table: pd.DataFrame) -> Iterator[str]:
    if len(rows := table.dropna(subset="bound")):
        yield (
            f"{len(rows)} bounds: {(rows['bound'] < 1).sum()} are below 1 as printed, and "
            f"{(rows['certificate'].round(3) < 1).sum()} as certificates."
        )
    if len(rows := table.dropna(subset="certificate")):
        best = rows.loc[rows["certificate"].idxmin()]
        yield (
            f"Tightest certificate: {best['certificate']:.3f} against a true risk of "
            f"{best['target_risk']:.3f} ({best['dataset']}, {best['source']} to {best['target']}, "
            f"{best['model']})."
        )
    if len(rows := table.dropna(subset="test_set_certificate")):
        slack = (rows["test_set_certificate"] - rows["target_risk"]).median()
        yield f"Test-set certificates lie a median of {slack:.3f} above the risk."
    notes = table["note"].astype("str").fillna("")
    withheld = table.assign(note=notes)[notes.str.startswith("no certificate")]
    for dataset, note in withheld[["dataset", "note"]].drop_duplicates().itertuples(index=False):
        yield f"{dataset}: {note}."
    for dataset in table.loc[notes.str.contains(REPEATS), "dataset"].unique():
        yield (
            f"{dataset}: some target rows {REPEATS}. If equal rows arise there by chance, set "
            "bounds.repeats_are_chance."
        )


def shortcut(frames: Frames) -> Table:
    dependent = (
        frames[BoundRow]
        .dropna(subset="bound")
        .query("method == 'source_only' and divergence_kind == 'dependent'")
    )
    exact, quick = (dependent[dependent["theorem"] == name] for name in ("thm2", "thm6"))
    both = exact[[*RUN, "draws", "divergence", "bound"]].merge(
        quick[[*RUN, "divergence", "flatness", "bound"]], on=RUN, suffixes=("_eq16", "_thm6")
    )
    cost = both.assign(cost=both["bound_thm6"] - both["bound_eq16"])
    shown = averaged(cost, ["dataset", "model"], [name for name in cost if name not in RUN])
    caption = (
        "Theorem 6 trains critics against the mean network only, and pays the flatness. Eq. 16 "
        "trains them against each of k draws, and pays Hoeffding's term. A negative cost means "
        "that the shortcut is also the tighter."
    )
    return Table("shortcut", "What Theorem 6's shortcut costs", caption, cost, shown)
