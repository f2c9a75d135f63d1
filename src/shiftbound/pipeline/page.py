"""The report: every table and figure on one page, under the summary that also ends a run."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from shiftbound.pipeline.artifacts import Document
from shiftbound.pipeline.tasks.rendering import StoredTable, by_suffix
from shiftbound.rendering.figure import Figure
from shiftbound.rendering.page import Summary, render_page
from shiftbound.rendering.table import Table

_COMPARISON = ("methods", "selection")


@dataclass(frozen=True)
class Page(Document):
    summary: str


def page(study: str, tables: list[StoredTable], figures: list[Document]) -> Page:
    made = {table.name: table.table() for table in tables}
    leading = _COMPARISON if _is_about_methods(made) else ()
    tables = sorted(tables, key=lambda table: table.name not in leading)
    figures = sorted(figures, key=lambda figure: figure.name not in leading)
    whole = [
        made[table.name] for table in tables if made[table.name].cells or table.name != "claims"
    ]
    findings = [finding for table in tables for finding in table.findings]
    summary = Summary(findings, list(warnings({table.name: table.tidy for table in whole})))
    pictures = [
        Figure(f.name, f.title, f.caption, f.files[".png"].tobytes(), f.files[".pdf"].tobytes())
        for f in figures
    ]
    html = render_page(study, summary, whole, pictures, leading)
    files = by_suffix({"report.html": html.encode()})
    return Page("report", "Report", "Every table and figure on one page.", files, summary.text())


def _is_about_methods(tables: dict[str, Table]) -> bool:
    """Whether it adapts models on every one of its datasets."""
    return "dann" in tables and {*tables["data"].tidy["dataset"]} == {
        *tables["dann"].tidy["dataset"]
    }


def warnings(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    trained = [tables["models"].query("state == 'trained'")] if "models" in tables else []
    trained += [table for name, table in tables.items() if name != "models" and "learned" in table]
    for (dataset, model), rows in (
        pd.concat(trained).groupby(["dataset", "model"]) if trained else ()
    ):
        if len(failed := rows[~rows["learned"]]):
            first, *others = failed["source"].unique()
            sources = first + (f" and {len(others)} more" if others else "")
            yield (
                f"{model} did not learn {sources} in {dataset}: "
                f"its source error reaches {failed['source_error'].max():.2f}. "
                "Try more epochs or another learning_rate, with scale: true."
            )
    if names := [
        name for name, table in tables.items() if table.get("restarts", pd.Series()).any()
    ]:
        yield f"Some fits diverged and restarted: see the restarts column of {', '.join(names)}."
    if "skipped" in tables:
        yield f"Skipped {len(tables['skipped'])} pairs or analyses: skipped.csv says why."
