"""Everything that a report can hold, in order. Each part yields what its rows allow."""

from shiftbound.rendering.figure import Figure, style
from shiftbound.rendering.table import Table
from shiftbound.report import (
    bounds,
    chuang_figures,
    leaderboard,
    measurements,
    proxy_tables,
    rankings,
    sicilia_figures,
)
from shiftbound.report.claims.ledger import ledger
from shiftbound.report.columns import Frames


def tables_of(frames: Frames) -> list[Table]:
    parts = (
        bounds.tables,
        leaderboard.tables,
        rankings.tables,
        proxy_tables.tables,
        measurements.tables,
    )
    tables = [table for part in parts for table in part(frames)]
    return [*ledger({table.name: table.tidy for table in tables}), *tables]


def figures_of(frames: Frames, dpi: int) -> list[Figure]:
    parts = (bounds.figures, leaderboard.figures, sicilia_figures.figures, chuang_figures.figures)
    with style(dpi):
        return [figure for part in parts for figure in part(frames)]
