"""What `shiftbound estimate` writes: suspect rows, a table by group, and a one-page report."""

import base64
import math
from collections.abc import Callable

import jinja2
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.gates import METRIC_NAMES, Gates
from shiftbound.evaluation.verdict import flag, group_summary, percentage, verdict
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, style
from shiftbound.rendering.table import csv_text

_SHOWN_ROWS, _SHOWN_CLASSES, _MOST_TICKS = 15, 20, 20


def files(
    name: str, estimate: Estimate, gates: Gates, identifiers: pd.DataFrame
) -> dict[str, bytes]:
    """By file name. `identifiers` are the target's columns to show beside its rows."""
    tables, suspects = {}, _suspects(estimate, identifiers)
    if estimate.groups is not None:
        tables["by_group.csv"] = estimate.groups.rename_axis("group").reset_index()
    if suspects is not None:
        tables["suspect_rows.csv"] = suspects
    texts = {"report.html": _page(name, estimate, gates, suspects)}
    texts |= {file: csv_text(table) for file, table in tables.items()}
    return {file: text.encode() for file, text in texts.items()}


def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["percentage"] = percentage
    return environment.get_template(name)


def _suspects(estimate: Estimate, identifiers: pd.DataFrame) -> pd.DataFrame | None:
    """Every row, the likeliest mistakes first."""
    if estimate.row_risk is None:
        return None
    is_grouped = estimate.group_row_risk is not None and estimate.interval is None
    ours = pd.DataFrame(
        {
            "row": identifiers.index,
            "prediction": np.array(estimate.classes, object)[estimate.decisions],
            "risk": estimate.group_row_risk if is_grouped else estimate.row_risk,
        }
    )
    theirs = identifiers.astype("str").fillna("").reset_index(drop=True)
    theirs = theirs.rename(columns={name: f"your_{name}" for name in ours})
    rows = ours[["row"]].join(theirs).join(ours.drop(columns="row"))
    return rows.sort_values("risk", ascending=False, kind="stable")


def _page(name: str, estimate: Estimate, gates: Gates, suspects: pd.DataFrame | None) -> str:
    with style():
        canvas = Canvas(1, width=6, height=1.2)
        _draw_limits(estimate.plot(canvas.axes[0]).axvline, gates)
        bars = canvas.finish("estimate", "The estimate", "")
        trend = None if estimate.groups is None else _trend(estimate, estimate.groups, gates)
    if suspects is not None:
        suspects = suspects.head(_SHOWN_ROWS).assign(risk=lambda rows: rows.risk.map(percentage))
    return template("estimate.html").render(
        name=name,
        estimate=estimate,
        verdict=verdict(estimate, gates),
        failures=gates.failures(estimate),
        bars=bars,
        trend=trend,
        groups=None if trend is None else group_summary(estimate, gates),
        flagged=[str(key) for key, group in estimate.by_group.items() if flag(group, gates)],
        metrics={METRIC_NAMES[metric]: value for metric, value in estimate.metrics.items()},
        classes=_class_summary(estimate),
        suspects=suspects,
    )


def _class_summary(estimate: Estimate) -> pd.DataFrame | None:
    """Of many classes, those with the lowest recall."""
    if (table := estimate.per_class) is None:
        return None
    table = table.nsmallest(_SHOWN_CLASSES, "recall") if len(table) > _SHOWN_CLASSES else table
    shares = table.assign(rows=table["rows"] / estimate.target_rows).map(percentage)
    return shares.rename(columns=METRIC_NAMES | {"rows": "share of rows"}).reset_index()


def _trend(estimate: Estimate, groups: pd.DataFrame, gates: Gates) -> Figure:
    canvas = Canvas(1, width=8, height=2.8)
    axes, places = canvas.axes[0], np.arange(len(groups))
    is_segment = (groups.get("compared_with", pd.Series()) == "like rows").any()
    line = "none" if is_segment else "-"  # segments have no order for a line to follow
    axes.plot(places, groups["error"], "o", linestyle=line, color=PALETTE[0], label="estimate")
    if groups["upper"].notna().any():
        axes.plot(
            places, groups["upper"], "v", linestyle=line, color=PALETTE[1], label="upper bound"
        )
    if is_segment:
        axes.plot(
            places, groups["source_error"], "_", color="0.3", ms=18, mew=1.5, label="source error"
        )
    else:
        axes.axhline(estimate.source_error, color="0.3", label="source error")
    _draw_limits(axes.axhline, gates)
    for place, key in enumerate(groups.index):
        if key in estimate.by_group and flag(estimate.by_group[key], gates):
            axes.axvspan(
                place - 0.5, place + 0.5, color=PALETTE[3], alpha=0.12, lw=0, label="flagged"
            )
    step = math.ceil(len(groups) / _MOST_TICKS)
    names = [str(key)[:24] for key in groups.index[::step]]
    axes.set_xticks(places[::step], names, rotation=30, ha="right")
    axes.set(xlabel=groups.index.name, ylabel="share of rows that are wrong", ylim=(0, None))
    axes.set_xlim(-0.5, len(groups) - 0.5)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return canvas.finish("trend", f"By {groups.index.name}", "")


def _draw_limits(draw_line: Callable[..., object], gates: Gates) -> None:
    for label, limit, dashes in (
        ("limit on the estimate", gates.max_error, "--"),
        ("limit on the upper bound", gates.max_upper, ":"),
    ):
        if limit is not None:
            draw_line(limit, color=PALETTE[3], linestyle=dashes, label=label)
