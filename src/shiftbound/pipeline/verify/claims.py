"""The ledger: that it follows from the study's tables, and agrees with the reference's."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from shiftbound.pipeline.claims.ledger import all_claims, ledger
from shiftbound.pipeline.claims.verdicts import Tables
from shiftbound.pipeline.verify.tolerances import usual_tolerance

_INTERVAL = ["measured", "low", "high"]
_OPPOSITE = {"reproduced", "differs"}


def has_present_rule(claims: pd.DataFrame) -> bool:
    """Format 1 took its intervals over pairs, and had no least effects."""
    return "kind" in claims


def misjudged(tables: Tables) -> Iterator[str]:
    """Claims whose interval or verdict is not what the study's own tables give."""
    if "claims" not in tables or not has_present_rule(tables["claims"]):
        return
    try:
        due = ledger(tables).tidy.set_index("claim")
    except (KeyError, pd.errors.UndefinedVariableError) as error:
        yield f"claims.csv cannot be recomputed from the tables: {error}"
        return
    for text, row in tables["claims"].set_index("claim").iterrows():
        if text not in due.index:
            continue
        given = due.loc[text]
        if row["verdict"] != given["verdict"] or not _is_same(
            row, given, [*_INTERVAL, "published"]
        ):
            yield f"claims.csv, {text}: {_said(row)}, but the tables give {_said(given)}"


def resting_on(datasets: set[str], tables: Tables) -> set[str]:
    """The claims that have a row from one of the datasets."""
    return {
        claim.text
        for _, claim in (all_claims() if datasets else ())
        if datasets & {*claim.rows(tables.get(claim.table, pd.DataFrame())).get("dataset", ())}
    }


def changes(fresh: pd.DataFrame, expected: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    """A line for each claim that changed, and whether noise could have changed it so."""
    same_rule, rows = (
        has_present_rule(fresh) == has_present_rule(expected),
        fresh.set_index("claim"),
    )
    for text, before in expected.set_index("claim").iterrows():
        if text not in rows.index:
            yield f"claims.csv, {text}: this row is missing", False
            continue
        now = rows.loc[[text]].iloc[0]
        line = f"claims.csv, {text}: {_said(now)}, not {_said(before)}"
        if _has_moved(now, before):
            yield line, False
        elif same_rule and now["verdict"] != before["verdict"]:
            yield line, _may_flip(now, before)


def _has_moved(now: pd.Series, before: pd.Series) -> bool:
    """With no interval there is no scale to judge by. The rows behind it are compared anyway."""
    widths = [row["high"] - row["low"] for row in (now, before)]
    allowed = np.max([*widths, usual_tolerance("measured").row])
    return bool(abs(now["measured"] - before["measured"]) > allowed)


def _may_flip(now: pd.Series, before: pd.Series) -> bool:
    """An interval that moved a little can cross a threshold. One that stood still cannot."""
    apart = now["low"] > before["high"] or now["high"] < before["low"]
    is_reversed = {now["verdict"], before["verdict"]} == _OPPOSITE and apart
    return not _is_same(now, before, _INTERVAL) and not is_reversed


def _is_same(first: pd.Series, second: pd.Series, numbers: list[str]) -> bool:
    one, other = (row[numbers].astype(float) for row in (first, second))
    return bool(np.allclose(one, other, rtol=0, atol=1e-6, equal_nan=True))


def _said(row: pd.Series) -> str:
    return "{:.3f} [{:.3f}, {:.3f}] against {:g}, {}".format(
        *row[[*_INTERVAL, "published", "verdict"]]
    )
