"""Figures 2 to 6 and 10 to 14 of Chuang et al."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from shiftbound.pipeline.analyses.common.curves import BANDS, curves
from shiftbound.pipeline.analyses.common.titles import pair_titles
from shiftbound.pipeline.analyses.complexity.rows import SweepRow, ToyRow, TsneRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Canvas, Figure, colours


@dataclass(frozen=True)
class _SweepFigure:
    title: str
    axis: str
    lines: Mapping[str, tuple[str, str]]
    """From a label to a sweep and one of its columns. The first must be present."""
    reading: str
    from_zero: bool = False

    @property
    def first_sweep(self) -> str:
        return next(iter(self.lines.values()))[0]


def _errors_of(sweep: str) -> dict[str, tuple[str, str]]:
    return {"target error after DANN": (sweep, "target_error")}


SWEEPS = {
    "chuang_figure3": _SweepFigure(
        "Figure 3: what depth moves",
        "depth of the part that varies",
        {
            "target error, by encoder depth": ("encoder_depth", "target_error"),
            "source error, by encoder depth": ("encoder_depth", "source_error"),
            "target error, by predictor depth": ("predictor_depth", "target_error"),
        },
        "The paper finds that only the target error moves much, and only with the encoder's depth.",
        from_zero=True,
    ),
    "chuang_figure4": _SweepFigure(
        "Figures 4, 5a, 12 and 13: encoder depth",
        "encoder depth",
        _errors_of("encoder_depth"),
        "The predictor is fixed. The paper finds that target error falls, then rises, with depth.",
    ),
    "chuang_figure5": _SweepFigure(
        "Figure 5b: encoder width",
        "encoder width",
        _errors_of("encoder_width"),
        "The paper finds that width matters less than depth.",
        from_zero=True,
    ),
    "chuang_figure6": _SweepFigure(
        "Figures 6, 12 and 13: the division at fixed depth",
        "layers in the encoder",
        _errors_of("division"),
        "The network stays the same and the aligned layer moves. The paper finds a U-curve.",
    ),
    "chuang_figure10": _SweepFigure(
        "Figure 10: MLP against CNN encoders",
        "encoder depth",
        {
            "MLP": ("mlp_depth", "target_error"),
            "CNN": ("encoder_depth", "target_error"),
        },
        "Target error after DANN. The paper finds the MLP far worse, and worse still when deep.",
    ),
    "chuang_figure14a": _SweepFigure(
        "Figure 14a: predictor depth",
        "predictor depth",
        _errors_of("predictor_depth"),
        "The encoder is fixed. The paper finds that the predictor matters little.",
        from_zero=True,
    ),
    "chuang_figure14b": _SweepFigure(
        "Figure 14b: predictor width",
        "predictor width",
        _errors_of("predictor_width"),
        "The encoder is fixed. The paper finds that the predictor matters little.",
        from_zero=True,
    ),
}


def sweep(frames: Frames, name: str) -> Figure:
    rows, figure = frames[SweepRow], SWEEPS[name]
    lines = {
        label: rows.assign(error=rows[column])[rows["sweep"] == swept]
        for label, (swept, column) in figure.lines.items()
    }
    canvas = curves(lines, "value", figure.axis, rows, figure.from_zero)
    return canvas.finish(name, f"Chuang et al., {figure.title}", figure.reading + BANDS)


def _scatter_by_class(
    groups: list[tuple[str, pd.DataFrame]], y: str, axis_names: tuple[str, str]
) -> Canvas:
    canvas = Canvas(len(groups), width=3.6, height=3.4)
    for axes, (title, rows) in zip(canvas.axes, groups, strict=True):
        palette = colours(sorted(rows["label"].astype(str)))
        for (label, domain), points in rows.groupby([rows["label"].astype(str), "domain"]):
            marker = "o" if domain == "source" else "x"
            axes.scatter(points["x"], points[y], 14, palette[label], marker=marker, linewidths=0.8)
        for domain, marker in (("source", "o"), ("target", "x")):
            axes.scatter([], [], 14, "0.3", marker=marker, label=domain)
        for label, colour in palette.items():
            axes.scatter([], [], 30, colour, marker="s", label=f"class {label}")
        axes.set(title=title, xlabel=axis_names[0], ylabel=axis_names[1])
    return canvas


def tsne(frames: Frames) -> Figure:
    rows = frames[TsneRow]
    titles = rows["encoder"] + " encoder: " + pair_titles(rows)
    return _scatter_by_class(list(rows.groupby(titles)), "y", ("t-SNE 1", "t-SNE 2")).finish(
        "chuang_figure11",
        "Chuang et al., Figure 11: encodings under t-SNE",
        "A good encoder puts each target class (crosses) on the source class (dots) of its colour.",
    )


def toy(frames: Frames) -> Figure:
    rows = frames[ToyRow].query("seed == seed.min()")
    panels = [("The problem", rows[rows["encoder"] == "linear"])]
    for encoder, group in rows.groupby("encoder"):
        objective, error = group[["objective", "target_error"]].iloc[0]
        title = f"{encoder.title()} encoder\nobjective {objective:.3f}, target error {error:.2f}"
        panels.append((title, group.assign(x=group["encoding"])))
    canvas = _scatter_by_class(panels, "y", ("encoding", "second input"))
    canvas.axes[0].set_xlabel("first input")
    return canvas.finish(
        "chuang_figure2",
        "Chuang et al., Figure 2: the toy problem",
        "The class priors are mirrored between source and target. Each encoder is the one with the "
        "least objective (source error plus distance) of several starts. A flexible one can "
        "lower that objective by putting target rows on the wrong source class.",
    )
