"""The table of claims, from a study's tidy tables."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.pipeline.cache.graph import Cost, Graph, results_of
from shiftbound.pipeline.claims import chuang, sicilia
from shiftbound.pipeline.claims.entries import entry
from shiftbound.pipeline.claims.verdicts import Claim, Tables
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.rendering import StoredTable
from shiftbound.rendering.table import Table

VERDICTS = ["reproduced", "differs", "inconclusive"]
_FAMILIES = ("digits", "discourse", "pacs+office_home", "amazon", "office31")
_CAPTION = (
    "The numbers and findings of the two papers that this study bears on; the CSV also lists those "
    "not run. Each has a 95% interval over seeds and splits, with the pairs of domains fixed; one "
    "seed gives none. A number differs if its interval excludes it, allowing for the paper's "
    "rounding. It is reproduced if the interval holds it and is at most .3 wide (a correlation) or "
    ".05 (an error). A finding in words is a direction, measured by the statistic in brackets. It "
    "is reproduced or differs if the interval is wholly on one side of the threshold, which is the "
    "least effect that counts. Anything else is inconclusive. A cause is named only where removing "
    "it reproduces the claim."
)


def all_claims() -> Iterator[tuple[str, Claim]]:
    """Each with its paper."""
    for paper, module in (("Sicilia et al.", sicilia), ("Chuang et al.", chuang)):
        yield from ((paper, claim) for claim in module.claims())


def plan(graph: Graph, outputs: Outputs) -> None:
    """There is a ledger if the study has a table that a claim is about, on the papers' data."""
    claimed = {claim.table for _, claim in all_claims()}
    tables = [task for name, task in outputs.tables.items() if name in claimed]
    labels = (dict(row.labels()) for kind in outputs.rows for row in outputs.rows[kind])
    on_their_data = any(each.get("family") in _FAMILIES for each in labels)
    if tables and (on_their_data or "chuang_toy" in outputs.tables):
        inputs = results_of([*tables, outputs.tables["data"]])
        outputs.add_table("claims", graph.stub(claims, "report", Cost(2))(inputs), csv_only=False)


def claims(tables: list[StoredTable]) -> StoredTable:
    table = ledger({each.name: each.table().tidy for each in tables})
    return StoredTable.of(table, [*findings(table.tidy)])


def findings(table: pd.DataFrame) -> Iterator[str]:
    """A reproduced sign says less than a reproduced number, so the two are counted apart."""
    run = table[table["verdict"] != "not run"]
    if len(run) and run["low"].isna().all():
        yield f"{len(run)} claims of the two papers are measured; a verdict takes several seeds."
        return
    for kind, name in (("number", "Published numbers"), ("direction", "Findings in words")):
        counts = run.loc[run["kind"] == kind, "verdict"].value_counts()
        if found := ", ".join(f"{counts[each]} {each}" for each in VERDICTS if each in counts):
            yield f"{name} of the two papers: {found}.".replace(" differs", " differ")


def ledger(tables: Tables) -> Table:
    rows = pd.DataFrame({"paper": paper} | entry(claim, tables) for paper, claim in all_claims())
    sign = rows["relation"].map({"equals": "", "above": "above ", "below": "below "})
    shown = rows.assign(published=sign + rows["published"].map("{:g}".format))
    columns = ["paper", "claim", "published", "measured", "low", "high", "verdict", "cause", "note"]
    return Table(
        "claims", "Claims", _CAPTION, rows, shown.loc[rows["verdict"] != "not run", columns]
    )
