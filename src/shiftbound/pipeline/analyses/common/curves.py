"""Figures with one panel of curves for each pair."""

from collections.abc import Mapping

import pandas as pd
import seaborn as sns
from matplotlib.ticker import MaxNLocator

from shiftbound.pipeline.analyses.common.columns import pair_names
from shiftbound.rendering.figure import Canvas, colours

BANDS = " Lines are means over seeds, and bands are one SD."


def curves(lines: Mapping[str, pd.DataFrame], x: str, axis: str) -> Canvas:
    """A panel for each pair that has the first line. Each frame has the columns `x` and `error`."""
    rows = pd.concat(
        [frame.assign(line=label) for label, frame in lines.items()], ignore_index=True
    )
    rows["pair"] = rows["dataset"] + "\n" + pair_names(rows)
    pairs = rows.loc[rows["line"] == next(iter(lines)), "pair"].unique()
    canvas, palette = Canvas(len(pairs)), colours([*lines])
    for axes, pair in zip(canvas.axes, pairs, strict=True):
        sns.lineplot(
            rows[rows["pair"] == pair],
            x=x,
            y="error",
            hue="line",
            style="line",
            hue_order=[*lines],
            style_order=[*lines],
            palette=palette,
            markers=True,
            dashes=False,
            errorbar="sd",
            ax=axes,
        )
        axes.set(title=pair, xlabel=axis)
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    return canvas


def lines_of(rows: pd.DataFrame, labels: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    return {label: rows.assign(error=rows[column]) for column, label in labels.items()}
