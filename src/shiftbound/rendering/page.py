"""The report: one HTML file that needs no network and no other file."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from shiftbound.rendering.figure import Figure
from shiftbound.rendering.table import Table


@dataclass(frozen=True)
class Summary:
    findings: list[str]
    warnings: list[str]

    def text(self) -> str:
        return "\n".join([*self.findings, *(f"Warning: {warning}" for warning in self.warnings)])


def render_page(
    study: str,
    summary: Summary,
    tables: Sequence[Table],
    figures: Sequence[Figure],
    leading: Sequence[str] = (),
) -> str:
    """The tables named in `leading` follow the summary, and the others the figures."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    page = environment.get_template("report.html")
    return page.render(
        study=study, summary=summary, tables=tables, figures=figures, leading=leading
    )
