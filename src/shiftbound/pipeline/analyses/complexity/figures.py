"""Figures 2 to 6 and 10 to 14 of Chuang et al."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
import seaborn as sns

from shiftbound.pipeline.analyses.common.columns import pair_names
from shiftbound.pipeline.analyses.common.curves import BANDS, curves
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

    @property
    def first_sweep(self) -> str:
        return next(iter(self.lines.values()))[0]


def _errors_of(sweep: str) -> dict[str, tuple[str, str]]:
    return {"target error": (sweep, "target_error"), "source error": (sweep, "source_error")}


SWEEPS = {
    "chuang_figure3": _SweepFigure(
        "Figure 3b: encoder depth and source error",
        "encoder depth",
        {"source error": ("encoder_depth", "source_error")},
        "The paper finds that the source error barely moves, whatever the target error does.",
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
            "CNN, source only": ("source_only", "target_error"),
        },
        "Target error after DANN. The paper finds the MLP far worse, and worse still when deep.",
    ),
    "chuang_figure14a": _SweepFigure(
        "Figures 3a and 14a: predictor depth",
        "predictor depth",
        _errors_of("predictor_depth"),
        "The encoder is fixed. The paper finds that the predictor matters little.",
    ),
    "chuang_figure14b": _SweepFigure(
        "Figure 14b: predictor width",
        "predictor width",
        _errors_of("predictor_width"),
        "The encoder is fixed. The paper finds that the predictor matters little.",
    ),
}


def sweep(frames: Frames, name: str) -> Figure:
    rows, figure = frames[SweepRow], SWEEPS[name]
    lines = {
        label: rows.assign(error=rows[column])[rows["sweep"] == swept]
        for label, (swept, column) in figure.lines.items()
    }
    canvas = curves(lines, "value", figure.axis)
    return canvas.finish(name, f"Chuang et al., {figure.title}", figure.reading + BANDS)


def _scatter_by_class(
    groups: list[tuple[str, pd.DataFrame]], y: str, axis_names: tuple[str, str]
) -> Canvas:
    canvas = Canvas(len(groups), width=3.6, height=3.4)
    for axes, (title, rows) in zip(canvas.axes, groups, strict=True):
        rows = rows.assign(**{"class": "class " + rows["label"].astype(str)})
        palette = colours(sorted(rows["class"]))
        sns.scatterplot(
            rows,
            x="x",
            y=y,
            hue="class",
            hue_order=[*palette],
            palette=palette,
            style="domain",
            s=16,
            linewidth=0,
            ax=axes,
        )
        axes.set(title=title, xlabel=axis_names[0], ylabel=axis_names[1])
    return canvas


def tsne(frames: Frames) -> Figure:
    rows = frames[TsneRow]
    titles = rows["encoder"] + " encoder: " + pair_names(rows)
    return _scatter_by_class(list(rows.groupby(titles)), "y", ("t-SNE 1", "t-SNE 2")).finish(
        "chuang_figure11",
        "Chuang et al., Figure 11: encodings under t-SNE",
        "A good encoder puts each target class (crosses) on the source class (dots) of its colour.",
    )


def toy(frames: Frames) -> Figure:
    rows = frames[ToyRow].query("seed == seed.min()")
    panels = [("the problem", rows[rows["encoder"] == "linear"])]
    for encoder, group in rows.groupby("encoder"):
        objective, error = group[["objective", "target_error"]].iloc[0]
        title = f"{encoder} encoder\nobjective {objective:.3f}, target error {error:.2f}"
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
