"""A term of adapted posteriors against their KL, with a line for each pair."""

from typing import TYPE_CHECKING

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import method_names
from shiftbound.pipeline.analyses.common.titles import pair_titles, readable
from shiftbound.rendering.figure import plain_log_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def with_line_names(rows: pd.DataFrame) -> pd.DataFrame:
    """`line` is the pair, after whatever else differs between the rows."""
    parts = [rows["dataset"].map(readable), rows["model"].map(readable), method_names(rows)]
    parts = [part for part in (*parts, rows["swept"]) if part.nunique() > 1]
    return rows.assign(line=pd.concat([*parts, pair_titles(rows)], axis=1).agg(", ".join, axis=1))


def against_kl(axes: Axes, rows: pd.DataFrame, column: str, palette: dict[str, str]) -> None:
    """The rows have one prior. Each is a dot, and a line joins each damping's medians."""
    for name, line in rows.groupby("line"):
        medians = line.groupby("damping")[["kl", column]].median().sort_values("kl")
        axes.scatter(line["kl"], line[column], 8, palette[name], alpha=0.35, linewidths=0)
        axes.plot(medians["kl"], medians[column], "o-", color=palette[name], label=name)
    axes.set_xlabel("KL from the prior")
    plain_log_axis(axes)
