"""Tables of the comparisons."""

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.analyses.comparisons.rows import AdaptabilityRow, GermainRow, Theorem1Row
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table, averaged


def least_of_seeds(adaptability: pd.DataFrame) -> pd.DataFrame:
    """Each fit bounds the same minimum from above, so the paper keeps the best training seed."""
    keys = [column for column in RUN if column != "seed"]
    return adaptability.groupby([*keys, "kind"])["adaptability"].min().reset_index()


def adaptability(frames: Frames) -> Table:
    rows = frames[AdaptabilityRow]
    least = least_of_seeds(rows).pivot_table("adaptability", ["dataset", "model"], "kind")
    caption = "The joint training error, and the hold-out bound on its population value."
    return Table("adaptability", "Adaptability", caption, rows, least.reset_index())


def theorem1(frames: Frames) -> Table:
    rows = frames[Theorem1Row]
    terms = ["source_error", "divergence", "adaptability", "complexity", "bound", "target_error"]
    caption = "The uniform-convergence bound of Ben-David et al., for linear models of two classes."
    return Table(
        "theorem1", "Theorem 1", caption, rows, averaged(rows, ["dataset", "scenario"], terms)
    )


def germain(frames: Frames) -> Table:
    rows = frames[GermainRow]
    terms = ["source_risk", "divergence", "adaptability", "inequality", "target_risk"]
    caption = (
        "Germain et al.'s terms. The inequality, source risk + divergence / 2 + adaptability, "
        "bounds the target risk on the samples with two classes only, and is given only there."
    )
    shown = averaged(rows, ["dataset", "model", "two_classes"], terms)
    return Table("germain", "Germain et al.'s terms", caption, rows, shown)
