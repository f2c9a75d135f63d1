"""What `shiftbound estimate` writes: suspect rows, a table by group, and a one-page report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from shiftbound.evaluation.estimate import Estimate
from shiftbound.rendering.figure import PALETTE, Canvas, Figure, style
from shiftbound.rendering.page import Summary, render_page
from shiftbound.rendering.table import Table

_SHOWN_ROWS = 15


def suspects(estimate: Estimate, identifiers: pd.DataFrame, decisions: Sequence[Any]) -> Table:
    """Every row, the likeliest mistakes first."""
    ours = pd.DataFrame(
        {"row": identifiers.index, "prediction": decisions, "risk": estimate.row_risk}
    )
    theirs = identifiers.astype("str").fillna("").reset_index(drop=True)
    theirs = theirs.rename(columns={name: f"your_{name}" for name in ours})
    rows = ours[["row"]].join(theirs).join(ours.drop(columns="row"))
    rows = rows.sort_values("risk", ascending=False, kind="stable")
    caption = "The rows likeliest to be wrong. In a table, row 1 is the first below the header."
    return Table("suspect_rows", "Rows to check", caption, rows, rows.head(_SHOWN_ROWS))


def by_group(column: str, rows: pd.DataFrame) -> Table:
    return Table("by_group", f"By {column}", "Each group is assessed on its own.", rows, rows)


def own_report(
    name: str, estimate: Estimate, notes: list[str], tables: list[Table]
) -> dict[str, bytes]:
    """The files, by name."""
    with style():
        canvas = Canvas(1, width=6, height=1.5)
        estimate.plot(canvas.axes[0])
        figures = [
            canvas.finish("estimate", "The estimate", "Errors on the source and the target.")
        ]
        figures += [_trend(table) for table in tables if table.name == "by_group"]
    headline = repr(estimate).split("\n\n")[0].splitlines()
    page = render_page(
        name, Summary([*headline, *notes], [estimate.assumptions]), tables, figures, short=True
    )
    return {"report.html": page.encode()} | {
        f"{table.name}.csv": table.csv().encode() for table in tables
    }


def _trend(table: Table) -> Figure:
    rows, canvas = table.tidy, Canvas(1, width=8, height=3)
    axes, places = canvas.axes[0], np.arange(len(rows))
    axes.plot(places, rows["error"], marker="o", color=PALETTE[0], label="estimate")
    if rows["upper"].notna().any():
        axes.plot(
            places, rows["upper"], marker="v", linestyle="--", color=PALETTE[1], label="ceiling"
        )
    step = -(-len(rows) // 20)
    axes.set_xticks(
        places[::step], [name[:24] for name in rows["group"][::step]], rotation=30, ha="right"
    )
    axes.set(xlabel=table.title.removeprefix("By "), ylabel="target error", ylim=(0, None))
    return canvas.finish("trend", table.title, "The estimate and the ceiling of each group.")
