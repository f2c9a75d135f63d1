"""A finished figure, and the style that all figures share.

Planning a study imports every module that draws, so Matplotlib and seaborn are imported on use.
"""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PALETTE = [f"C{index}" for index in range(10)]
"""Matplotlib's names for the colours of whichever palette `style` has set."""
MARKERS = "osD^vP*X"
_NARROWEST_PANEL = 2.2
_SIZE: ContextVar[tuple[float | None, float | None]] = ContextVar("size", default=(None, None))


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    png: bytes
    pdf: bytes

    def files(self) -> dict[str, bytes]:
        return {f"figures/{self.name}.png": self.png, f"figures/{self.name}.pdf": self.pdf}


class Canvas:
    """A grid of axes with one legend above them. Use it inside `style()`.

    `width` and `height` are those of a panel, in inches. A size given to `style` overrides them.
    """

    def __init__(
        self,
        panels: int,
        columns: int = 4,
        width: float = 3.4,
        height: float = 2.9,
        share_x: bool = False,
        share_y: bool = False,
    ) -> None:
        import matplotlib.figure

        total_width, row_height = _SIZE.get()
        columns = min(columns, panels)
        if total_width:
            columns = min(columns, max(1, int(total_width / _NARROWEST_PANEL)))
        rows = math.ceil(panels / columns)
        columns = math.ceil(panels / rows)  # five panels are three and two, not four and one
        size = (
            total_width or max(width * columns + 0.6, 6.0),
            row_height * rows if row_height else height * rows + 0.5,
        )
        self.figure = matplotlib.figure.Figure(size, layout="constrained")
        grid = self.figure.subplots(rows, columns, squeeze=False, sharex=share_x, sharey=share_y)
        self.axes: list[Axes] = list(grid.flat)[:panels]
        for unused in grid.flat[panels:]:
            unused.remove()

    def finish(self, name: str, title: str, caption: str) -> Figure:
        import matplotlib as mpl

        entries: dict[str, Any] = {}
        for axes in self.axes:
            entries |= dict(zip(*reversed(axes.get_legend_handles_labels()), strict=True))
            if legend := axes.get_legend():
                texts = [text.get_text() for text in legend.get_texts()]
                entries |= dict(zip(texts, legend.legend_handles, strict=True))
                legend.remove()
        # Seaborn puts the names of its variables among the entries, with no marker.
        entries = {text: h for text, h in entries.items() if not _is_blank(h)}
        if entries:
            # In inches: a handle and its gaps take 4.5 em, and a letter about .6.
            entry = mpl.rcParams["legend.fontsize"] / 72 * (4.5 + 0.6 * max(map(len, entries)))
            columns = max(1, int(self.figure.get_figwidth() / entry))
            self.figure.legend(
                [*entries.values()],
                [*entries],
                loc="outside upper center",
                ncols=columns,
                frameon=False,
            )
        png, pdf = io.BytesIO(), io.BytesIO()
        self.figure.savefig(png, format="png")
        self.figure.set_layout_engine("none")
        self.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return Figure(file_name(name), title, caption, png.getvalue(), pdf.getvalue())


def file_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)


def _is_blank(handle: object) -> bool:
    from matplotlib.lines import Line2D

    return isinstance(handle, Line2D) and not (handle.get_marker() or handle.get_markersize())


@contextmanager
def style(
    dpi: int = 110,
    width: float | None = None,
    height: float | None = None,
    font_size: float = 10.5,
    palette: str | Sequence[str] = "colorblind",
) -> Iterator[None]:
    """The look of the figures made within.

    `width` is a figure's and `height` that of a row of its panels, in inches. `font_size` is in
    points.
    """
    import matplotlib as mpl
    import seaborn as sns

    chosen = sns.color_palette(palette)
    # A short palette is filled up, so that two things in one figure never share a colour.
    spare = [colour for colour in sns.color_palette("colorblind") if colour not in chosen]
    token = _SIZE.set((width, height))
    try:
        with (
            sns.axes_style("whitegrid"),
            sns.plotting_context("paper", font_size / sns.plotting_context("paper")["font.size"]),
            sns.color_palette([*chosen, *spare][: len(PALETTE)]),
            mpl.rc_context({"text.parse_math": False, "pdf.fonttype": 42, "savefig.dpi": dpi}),
        ):
            yield
    finally:
        _SIZE.reset(token)


def colours(names: Sequence[str]) -> dict[str, str]:
    """The same colour for a name in every panel."""
    return {name: PALETTE[index % len(PALETTE)] for index, name in enumerate(dict.fromkeys(names))}


def diagonal(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color="0.4", linestyle="--", linewidth=0.8)


def histogram(
    axes: Axes, values: Iterable[float], edges: Iterable[float], colour: str, label: str = ""
) -> None:
    """One outline, which draws far faster than a bar for each bin."""
    axes.hist(
        [*values], [*edges], histtype="stepfilled", color=colour, alpha=0.6, lw=0, label=label
    )
    axes.locator_params(axis="y", integer=True)


def plain_log_axis(axes: Axes) -> None:
    """A scale that is logarithmic above 1 and reaches 0, for a KL."""
    axes.set_xscale("symlog", linthresh=1, subs=[2, 5])
    low, high = axes.dataLim.intervalx
    axes.set_xlim(low / 1.5 if low > 1 else 0, max(high * 1.5, 1))
    axes.xaxis.set_major_formatter("{x:g}")
    if high < 30 * max(low, 1):
        axes.xaxis.set_minor_formatter("{x:g}")
        axes.tick_params(axis="x", which="both", length=0, pad=6)  # all the labels on one line
