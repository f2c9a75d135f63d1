"""The table of claims, from a study's tidy tables."""

import math
from typing import Any

import pandas as pd

from shiftbound.pipeline.cache.graph import Cost, Graph, results_of
from shiftbound.pipeline.claims import chuang, sicilia
from shiftbound.pipeline.claims.verdicts import Claim, Interval, Tables, verdict
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.rendering import StoredTable
from shiftbound.rendering.table import Table

VERDICTS = ["reproduced", "differs", "inconclusive"]
_FAMILIES = ("digits", "discourse", "pacs+office_home", "amazon", "office31")
_CAPTION = (
    "The numbers and findings of the two papers that this study bears on; the CSV also lists those "
    "not run. Each has a 95% interval over pairs of domains, or over seeds where pairs are few. "
    "A number is inconclusive if its interval is wider than .3 (a "
    "correlation) or .05 (an error), and otherwise reproduced if the published value is within .05 "
    "or .01 of it. A finding in words is measured by the statistic in brackets. It is reproduced "
    "if the interval is wholly on its side of the threshold, and differs if the interval is wholly "
    "on the other side, or is narrow and spans it."
)


def plan(graph: Graph, outputs: Outputs) -> None:
    """There is a ledger if the study has a table that a claim is about, on the papers' data."""
    claimed = {claim.table for paper in (sicilia, chuang) for claim in paper.claims()}
    tables = [task for name, task in outputs.tables.items() if name in claimed]
    labels = (dict(row.labels()) for kind in outputs.rows for row in outputs.rows[kind])
    on_their_data = any(each.get("family") in _FAMILIES for each in labels)
    if tables and (on_their_data or "chuang_toy" in outputs.tables):
        inputs = results_of([*tables, outputs.tables["data"]])
        outputs.add_table("claims", graph.stub(claims, "report", Cost(2))(inputs), csv_only=False)


def claims(tables: list[StoredTable]) -> StoredTable:
    table = ledger({each.name: each.table().tidy for each in tables})
    counts = table.tidy["verdict"].value_counts()
    found = ", ".join(f"{counts[name]} {name}" for name in VERDICTS if name in counts)
    finding = f"Claims of the two papers: {found}.".replace(" differs", " differ")
    return StoredTable.of(table, [finding] if found else [])


def ledger(tables: Tables) -> Table:
    papers = {"Sicilia et al.": sicilia.claims(), "Chuang et al.": chuang.claims()}
    rows = pd.DataFrame(
        {"paper": paper} | _entry(claim, tables)
        for paper, listed in papers.items()
        for claim in listed
    )
    sign = rows["relation"].map({"equals": "", "above": "above ", "below": "below "})
    shown = rows.assign(published=sign + rows["published"].map("{:g}".format))
    shown = shown[shown["verdict"] != "not run"]
    return Table("claims", "Claims", _CAPTION, rows, shown.drop(columns="relation"))


def _entry(claim: Claim, tables: Tables) -> dict[str, Any]:
    rows = claim.rows(tables)
    found = claim.measure(rows) if len(rows) else Interval(math.nan, math.nan, math.nan)
    outcome = verdict(claim, found)
    if outcome == "not run":
        notes = ["the study has too few rows of this kind" if len(rows) else "not in this study"]
    else:
        notes = [_about_interval(claim, found, outcome), claim.note, *_about_data(rows, tables)]
    return {
        "claim": claim.text,
        "published": claim.published,
        **found._asdict(),
        "verdict": outcome,
        "relation": claim.relation,
        "note": "; ".join(filter(None, notes)),
    }


def _about_interval(claim: Claim, found: Interval, outcome: str) -> str:
    if math.isnan(found.low):
        return "too few runs for an interval"
    outside = not found.low - claim.scale.slack <= claim.published <= found.high + claim.scale.slack
    if outcome == "inconclusive" and outside:
        return "the published value is outside the interval"
    return ""


def _about_data(rows: pd.DataFrame, tables: Tables) -> list[str]:
    """The config's notes on the datasets that the rows come from."""
    data = tables["data"]
    notes = data.loc[data["dataset"].isin(rows.get("dataset", ())), "note"]
    return list(dict.fromkeys(part for note in notes for part in note.split("; ")))
