"""The table of claims, from a study's tidy tables."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from shiftbound.rendering.table import Table
from shiftbound.report.claims import chuang, sicilia
from shiftbound.report.claims.verdicts import Claim, Interval, verdict
from shiftbound.report.columns import Frames

VERDICTS = ["reproduced", "differs", "inconclusive", "not run"]
_CAPTION = (
    "Each number and finding of the two papers, with a 95% interval over pairs of domains, or over "
    "seeds where pairs are few. A number is inconclusive if its interval is wider than .3 (a "
    "correlation) or .05 (an error), and otherwise reproduced if the published value is within .05 "
    "or .01 of it. A finding in words is measured by the statistic in brackets. It is reproduced "
    "if the interval is wholly on its side of the threshold, and differs if the interval is wholly "
    "on the other side, or is narrow and spans it."
)


def ledger(tables: Frames) -> Iterator[Table]:
    """Nothing, if the study bears on no claim."""
    papers = {"Sicilia et al.": sicilia.claims(), "Chuang et al.": chuang.claims()}
    rows = pd.DataFrame(
        {"paper": paper} | _entry(claim, tables)
        for paper, claims in papers.items()
        for claim in claims
    )
    if (rows["verdict"] != "not run").any():
        sign = rows["relation"].map({"equals": "", "above": "above ", "below": "below "})
        shown = rows.assign(published=sign + rows["published"].map("{:g}".format))
        shown = shown.sort_values("verdict", key=lambda v: v == "not run", kind="stable")
        yield Table("claims", "Claims", _CAPTION, rows, shown.drop(columns="relation"))


def _entry(claim: Claim, tables: Frames) -> dict[str, Any]:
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
    return "the published value is outside the interval" * (outcome == "inconclusive" and outside)


def _about_data(rows: pd.DataFrame, tables: Frames) -> list[str]:
    """The config's notes on the datasets that the rows come from."""
    data = tables["data"]
    notes = data.loc[data["dataset"].isin(rows.get("dataset", ())), "note"]
    return list(dict.fromkeys(part for note in notes for part in note.split("; ")))
