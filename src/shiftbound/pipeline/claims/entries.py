"""One row of the ledger: a claim, measured on a study's tables and judged."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import CASE
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.claims.intervals import Interval
from shiftbound.pipeline.claims.verdicts import Claim, Tables, verdict
from shiftbound.pipeline.planning.families import UNSCALED

_PAIR_AND_MODEL = ["family", "source", "target", "model", "kind"]


def entry(claim: Claim, tables: Tables) -> dict[str, Any]:
    table = tables.get(claim.table, pd.DataFrame())
    rows = claim.rows(table)
    found = _measured(claim, rows)
    unaligned = int(_is_unaligned(rows).sum())
    notes = [f"{unaligned} of {len(rows)} rows are left out: {NOT_ALIGNED}"] if unaligned else []
    if math.isnan(found.measured) and not unaligned:
        outcome = "not run"
        notes = ["the study has too few rows of this kind" if len(rows) else "not in this study"]
    else:
        outcome = verdict(claim, found)
        notes += [_about_interval(claim, found, outcome), claim.note, *_about_data(rows, tables)]
    return {
        "claim": claim.text,
        "published": claim.published,
        **found._asdict(),
        "verdict": outcome,
        "relation": claim.relation,
        "note": "; ".join(filter(None, notes)),
        "kind": "number" if claim.relation == "equals" else "direction",
        "cause": _cause(claim, table, rows) if outcome == "differs" else "",
    }


def _is_unaligned(rows: pd.DataFrame) -> pd.Series:
    return rows.reindex(columns=["note"])["note"] == NOT_ALIGNED


def _measured(claim: Claim, rows: pd.DataFrame) -> Interval:
    rows = rows[~_is_unaligned(rows)]
    return claim.measure(rows) if len(rows) else Interval()


def _cause(claim: Claim, table: pd.DataFrame, rows: pd.DataFrame) -> str:
    """Only a change that makes the claim reproduce is named."""
    shown = [
        f"{cause}: without that it is {found.measured:.3f} [{found.low:.3f}, {found.high:.3f}]"
        for cause, found in _experiments(claim, table, rows)
        if verdict(claim, found) == "reproduced"
    ]
    return "; ".join(shown) or "unknown"


def _experiments(
    claim: Claim, table: pd.DataFrame, rows: pd.DataFrame
) -> Iterator[tuple[str, Interval]]:
    for cause, measure in claim.experiments.items():
        yield cause, measure(rows)
    if "family" in table and (is_raw := table["family"].str.endswith(UNSCALED)).any():
        families = table["family"].str.removesuffix(UNSCALED)
        raw = claim.rows(table.assign(family=families)[is_raw | ~families.isin(families[is_raw])])
        if _is_a_fair_trial(claim, rows, raw):
            yield "we scale the inputs", _measured(claim, raw)


def _is_a_fair_trial(claim: Claim, scaled: pd.DataFrame, raw: pd.DataFrame) -> bool:
    """The unscaled rows need the same pairs, but may have fewer halves and runs. That must not be
    what removes the difference, so the scaled rows of those halves and runs must still differ."""
    if {*_labels(raw, _PAIR_AND_MODEL)} != {*_labels(scaled, _PAIR_AND_MODEL)}:
        return False
    control = scaled[_labels(scaled, CASE).isin(_labels(raw, CASE))]
    return verdict(claim, _measured(claim, control)) == "differs"


def _labels(rows: pd.DataFrame, names: list[str]) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows.filter(names))


def _about_interval(claim: Claim, found: Interval, outcome: str) -> str:
    if math.isnan(found.measured):
        return ""
    if math.isnan(found.low):
        return "no interval: that takes several seeds of each dataset"
    is_near = abs(found.measured - claim.published) < claim.scale.least_effect / 2
    if outcome == "differs" and claim.relation == "equals" and is_near:
        return f"by less than {claim.scale.least_effect / 2:g}"
    return ""


def _about_data(rows: pd.DataFrame, tables: Tables) -> list[str]:
    """The config's notes on the datasets that the rows come from."""
    data = tables["data"]
    notes = data.loc[data["dataset"].isin(rows.get("dataset", ())), "note"].dropna()
    return list(dict.fromkeys(part for note in notes for part in note.split("; ")))
