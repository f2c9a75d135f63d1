"""Figures 2 to 14 of Chuang et al., and the terms of their Theorem 6."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd
import seaborn as sns
from matplotlib.ticker import MaxNLocator

from shiftbound.rendering.figure import Canvas, Figure, colours, diagonal
from shiftbound.report.columns import RUN, Frames, pair_names
from shiftbound.report.proxy_tables import THEOREM6, estimates, theorem6

_BANDS = " Lines are means over seeds, and bands are one SD."


@dataclass(frozen=True)
class _SweepFigure:
    name: str
    title: str
    axis: str
    lines: Mapping[str, tuple[str, str]]
    """From a label to a sweep and one of its columns. The first must be present."""
    reading: str


def _errors_of(sweep: str) -> dict[str, tuple[str, str]]:
    return {"target error": (sweep, "target_error"), "source error": (sweep, "source_error")}


_SWEEPS = [
    _SweepFigure(
        "chuang_figure3",
        "Figure 3b: encoder depth and source error",
        "encoder depth",
        {"source error": ("encoder_depth", "source_error")},
        "The paper finds that the source error barely moves, whatever the target error does.",
    ),
    _SweepFigure(
        "chuang_figure4",
        "Figures 4, 5a, 12 and 13: encoder depth",
        "encoder depth",
        _errors_of("encoder_depth"),
        "The predictor is fixed. The paper finds that target error falls, then rises, with depth.",
    ),
    _SweepFigure(
        "chuang_figure5",
        "Figure 5b: encoder width",
        "encoder width",
        _errors_of("encoder_width"),
        "The paper finds that width matters less than depth.",
    ),
    _SweepFigure(
        "chuang_figure6",
        "Figures 6, 12 and 13: the division at fixed depth",
        "layers in the encoder",
        _errors_of("division"),
        "The network stays the same and the aligned layer moves. The paper finds a U-curve.",
    ),
    _SweepFigure(
        "chuang_figure10",
        "Figure 10: MLP against CNN encoders",
        "encoder depth",
        {
            "MLP": ("mlp_depth", "target_error"),
            "CNN": ("encoder_depth", "target_error"),
            "CNN, source only": ("source_only", "target_error"),
        },
        "Target error after DANN. The paper finds the MLP far worse, and worse still when deep.",
    ),
    _SweepFigure(
        "chuang_figure14a",
        "Figures 3a and 14a: predictor depth",
        "predictor depth",
        _errors_of("predictor_depth"),
        "The encoder is fixed. The paper finds that the predictor matters little.",
    ),
    _SweepFigure(
        "chuang_figure14b",
        "Figure 14b: predictor width",
        "predictor width",
        _errors_of("predictor_width"),
        "The encoder is fixed. The paper finds that the predictor matters little.",
    ),
]


def figures(frames: Frames) -> Iterator[Figure]:
    if "toy" in frames:
        yield _toy(frames["toy"].query("seed == seed.min()"))
    if "complexity" in frames:
        yield from filter(None, (_sweep(frames["complexity"], figure) for figure in _SWEEPS))
    if "division" in frames:
        yield _division(frames["division"])
    if "embedding_terms" in frames:
        yield _theorem6(theorem6(frames))
    if "early_stopping" in frames:
        yield _early_stopping(frames["early_stopping"])
    if "proxy" in frames:
        yield _estimates(estimates(frames["proxy"]))
    if "tsne" in frames:
        yield _tsne(frames["tsne"])


def _curves(lines: Mapping[str, pd.DataFrame], x: str, axis: str) -> Canvas:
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


def _columns(rows: pd.DataFrame, labels: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    return {label: rows.assign(error=rows[column]) for column, label in labels.items()}


def _sweep(rows: pd.DataFrame, figure: _SweepFigure) -> Figure | None:
    lines = {
        label: rows.assign(error=rows[column])[rows["sweep"] == sweep]
        for label, (sweep, column) in figure.lines.items()
    }
    if next(iter(lines.values())).empty:
        return None
    return _curves(lines, "value", figure.axis).finish(
        figure.name, f"Chuang et al., {figure.title}", figure.reading + _BANDS
    )


def _division(rows: pd.DataFrame) -> Figure:
    levels = rows.groupby("second_level")
    lines = _columns(
        rows.drop_duplicates([*RUN, "division"]), {"target_error": "true target error"}
    )
    for level, group in levels:
        lines |= _columns(group, {"disagreement": f"proxy risk, check division {level}"})
    return _curves(lines, "division", "layers in the encoder").finish(
        "chuang_figure7",
        "Chuang et al., Figure 7: choosing the division without labels",
        "The choice works where the worst in-class proxy risk is lowest at the same division as "
        "the true error." + _BANDS,
    )


def _theorem6(rows: pd.DataFrame) -> Figure:
    labels = {column: column.replace("_", " ") for column in ["target_error", *THEOREM6]}
    return _curves(_columns(rows, labels), "division", "layers in the encoder").finish(
        "chuang_theorem6",
        "Chuang et al., Theorem 6 and Proposition 7: the terms by division",
        "Proposition 7 says that, with a deeper encoder, embedding complexity cannot fall and the "
        "latent divergence of one network cannot rise. Here each division is its own network, and "
        "both terms are estimated from below. The paper has no such figure." + _BANDS,
    )


def _early_stopping(rows: pd.DataFrame) -> Figure:
    labels = {
        "target_error": "true target error",
        "disagreement": "proxy risk",
        "source_error": "source error",
    }
    return _curves(_columns(rows, labels), "epoch", "epoch of DANN").finish(
        "chuang_figure8",
        "Chuang et al., Figure 8: early stopping",
        "A good stopping rule is lowest where the true target error is." + _BANDS,
    )


def _estimates(rows: pd.DataFrame) -> Figure:
    rows = rows.assign(method=rows["method"].str.replace("_", " "))
    groups, palette = rows.groupby(["dataset", "candidate"]), colours(sorted(rows["method"]))
    canvas = Canvas(len(groups), height=3.2)
    for axes, ((dataset, candidate), group) in zip(canvas.axes, groups, strict=True):
        sns.scatterplot(
            group,
            x="estimate",
            y="target_error",
            hue="method",
            style="method",
            hue_order=[*palette],
            style_order=[*palette],
            palette=palette,
            s=45,
            ax=axes,
        )
        diagonal(axes)
        axes.set(
            title=f"{dataset}, {candidate}", xlabel="estimated error", ylabel="true target error"
        )
    return canvas.finish(
        "chuang_figure9",
        "Chuang et al., Figure 9: estimated against true error",
        "Each point is a pair and a seed. Below the diagonal a method overestimates the error.",
    )


def _scatter_by_class(
    groups: list[tuple[str, pd.DataFrame]], y: str, axis_names: tuple[str, str]
) -> Canvas:
    canvas = Canvas(len(groups), width=3.6, height=3.4)
    for axes, (title, rows) in zip(canvas.axes, groups, strict=True):
        rows = rows.assign(**{"class": "class " + rows["class"].astype(str)})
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


def _tsne(rows: pd.DataFrame) -> Figure:
    titles = rows["encoder"] + " encoder: " + pair_names(rows)
    return _scatter_by_class(list(rows.groupby(titles)), "y", ("t-SNE 1", "t-SNE 2")).finish(
        "chuang_figure11",
        "Chuang et al., Figure 11: encodings under t-SNE",
        "A good encoder puts each target class (crosses) on the source class (dots) of its colour.",
    )


def _toy(rows: pd.DataFrame) -> Figure:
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
        "The class shares are mirrored between source and target. Each encoder is the one with the "
        "least objective (source error plus distance) of several starts. A flexible one can "
        "lower that objective by putting target rows on the wrong source class.",
    )
