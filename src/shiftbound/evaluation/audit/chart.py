"""The chart of an audit's interval as labels arrive."""

from typing import TYPE_CHECKING

import numpy as np

from shiftbound.bounds.betting import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOUR, _LIMIT_COLOUR = "#0173b2", "#d55e00"


def draw_interval(
    axes: Axes,
    labels: Array,
    path: Array,
    estimate: float,
    interval: tuple[float, float],
    limit: float | None,
) -> None:
    """`path` has the lower and upper end at each count of `labels`, and `interval` the present."""
    ends = np.minimum(path[:, 0], interval[0]), np.maximum(path[:, 1], interval[1])
    axes.fill_between(labels, *ends, color=_COLOUR, alpha=0.25, lw=0, label="proved interval")
    axes.vlines(labels[-1], *interval, color=_COLOUR)
    axes.plot(labels[-1], estimate, "o", color=_COLOUR, label="estimate")
    if limit is not None:
        axes.axhline(limit, color=_LIMIT_COLOUR, linestyle="--", label="limit")
    last = max(labels[-1], 10)
    # The first few labels say little, and would leave the rest a thin line.
    shown = [*(end[len(labels) // 10] for end in ends), limit or interval[0]]
    axes.set_ylim(max(min(shown) - 0.02, 0), min(max(shown) + 0.02, 1))
    axes.set(xlabel="labels", xlim=(-0.02 * last, 1.03 * last))
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.legend(frameon=False)
