"""Figures with one panel of curves for each pair."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import pandas as pd

from shiftbound.pipeline.analyses.common.titles import data_titles, pair_titles
from shiftbound.rendering.figure import MARKERS, Canvas, colours

BANDS = " Lines are means over seeds, and bands are one SD."
_SOURCE_ONLY = "target error without adaptation"


def curves(
    lines: Mapping[str, pd.DataFrame],
    x: str,
    axis: str,
    sweeps: pd.DataFrame | None = None,
    from_zero: bool = False,
) -> Canvas:
    """A panel for each pair that has the first line. Each frame has the columns `x` and `error`.

    Where the rows of `sweeps` have the pair's source-only network, its error is a level line.
    `from_zero` is for a finding that something barely moves, which a zoomed axis would deny.
    """
    frames = [frame.assign(line=label) for label, frame in lines.items()]
    if sweeps is not None:
        unadapted = sweeps[sweeps["sweep"] == "source_only"]
        frames.append(unadapted.assign(line=_SOURCE_ONLY, error=unadapted["target_error"]))
    rows = pd.concat(frames, ignore_index=True)
    rows["pair"] = data_titles(rows) + "\n" + pair_titles(rows)
    pairs = rows.loc[rows["line"] == next(iter(lines)), "pair"].unique()
    canvas, palette = Canvas(len(pairs)), colours([*lines])
    styles: dict[str, dict[str, Any]] = {
        label: {"color": palette[label], "marker": marker}
        for label, marker in zip(lines, cycle(MARKERS))
    }
    for label in lines:  # the legend keeps this order, whichever lines the first panel has
        canvas.axes[0].plot([], label=label, **styles[label])
    for axes, pair in zip(canvas.axes, pairs, strict=True):
        for label, line in rows[rows["pair"] == pair].groupby("line", sort=False):
            if label == _SOURCE_ONLY:
                axes.axhline(line["error"].mean(), color="0.3", linestyle="--", label=label)
                continue
            mean, sd = (line.groupby(x)["error"].agg(name) for name in ("mean", "std"))
            axes.plot(mean, **styles[label])
            axes.fill_between(sd.index, mean - sd, mean + sd, color=palette[label], alpha=0.2, lw=0)
        axes.set(title=pair, xlabel=axis, ylabel="error")
        axes.locator_params(axis="x", nbins=7, integer=True)
        if from_zero:
            axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    return canvas


def lines_of(rows: pd.DataFrame, labels: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    return {label: rows.assign(error=rows[column]) for column, label in labels.items()}
