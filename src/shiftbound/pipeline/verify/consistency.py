"""What holds exactly within one study, on any hardware and any data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from shiftbound.pipeline.claims.verdicts import Tables
from shiftbound.pipeline.verify.identities import FORMAT_2_ORDERINGS, IDENTITIES, ORDERINGS
from shiftbound.pipeline.verify.intervals import INTERVALS
from shiftbound.pipeline.verify.labels import CHOICES, by_label, label_columns, name_of
from shiftbound.pipeline.verify.summaries import OR_ELSE, SUMMARIES

_ROUNDING = 1e-6
_RANK_ROUNDING = 2e-3
"""A program that rewrites a CSV can change a last digit, and so the order of two near ties."""


def inconsistencies(tables: Tables) -> Iterator[str]:
    """A line for each number that breaks an identity or an ordering, or is not its rows' summary.

    A check is left out where the study lacks one of its tables or columns.
    """
    for name, table in tables.items():
        if name in IDENTITIES.keys() | ORDERINGS.keys() and len(table):
            rows = by_label(table, label_columns(table))
            yield from (f"{name}.csv, {line}" for line in _within(name, rows))
    for name, origin, summarise in (*SUMMARIES, *INTERVALS):
        try:
            stated, expected = tables[name], summarise(tables[origin])
        except KeyError, pd.errors.UndefinedVariableError:
            continue
        yield from (f"{name}.csv, {line} by {origin}.csv" for line in _against(stated, expected))


def _within(name: str, rows: pd.DataFrame) -> Iterator[str]:
    for column, formula in IDENTITIES.get(name, {}).items():
        try:
            stated = rows[column]
            due = rows.eval(formula) if isinstance(formula, str) else formula(rows)
        except KeyError, pd.errors.UndefinedVariableError:
            continue
        for label in rows.index[(stated - due).abs() > _ROUNDING]:
            yield f"{label}: {column} is {stated[label]:.6g}, but its row gives {due[label]:.6g}"
    recent = FORMAT_2_ORDERINGS if name == "bounds" and "hoeffding" in rows else []
    for lower, higher in [*ORDERINGS.get(name, []), *recent]:
        if lower in rows and higher in rows:
            for label in rows.index[rows[lower] > rows[higher] + _ROUNDING]:
                yield f"{label}: {lower} is above {higher}"


def _against(stated: pd.DataFrame, expected: pd.DataFrame) -> Iterator[str]:
    if expected.empty:
        return
    shared = expected.filter(stated.columns)
    keys = [*label_columns(shared), *shared.filter(CHOICES)]
    both = stated.merge(expected, on=keys, suffixes=("", "_expected"))
    for column in shared.drop(columns=keys).select_dtypes("number"):
        given, due = both[column], both[f"{column}_expected"]
        allowed = _RANK_ROUNDING if column.startswith("spearman") else _ROUNDING
        miss = np.minimum(abs(given - due), abs(given - both.get(column + OR_ELSE, due)))
        for row in np.flatnonzero(miss > allowed):
            label = name_of(both.loc[row, keys].to_dict())
            yield f"{label}: {column} is {given[row]:.6g}, but {due[row]:.6g}"
