"""Changes that are too small to show in one row, but that a group of rows shares."""

from collections.abc import Iterator

import pandas as pd
from scipy.special import stdtrit

from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.verify.labels import name_of, number_columns
from shiftbound.pipeline.verify.tolerances import is_exact, unit, usual_tolerance

_KINDS = ["method", "candidate", "kind", "critics", "evaluation", "state", "sweep", "sampling"]
_KINDS += ["theorem", "divergence_kind"]
_SOURCE = ["dataset", "source", "source_half", "model", "split_seed", "seed"]
_OF_THE_SOURCE = ("source_error", "source_error_before", "source_risk", "kl", "complexity")
_FALSE_ALARM = 1e-3
"""For a group whose changes are normal noise, before the allowance for bias."""
_FEWEST_RUNS = 3
"""Two errors can move by the same number of rows, and so seem to have no noise."""
_DISTINCT = {
    "bounds": [("flatness", "0"), ("kl", "0")],
    "dann": [("target_error", "target_error_before"), ("divergence", "divergence_before")],
    "estimates": [("estimate", "target_error"), ("upper", "target_error")],
    "proxy_risk": [("estimate", "target_error")],
    "early_stopping": [("disagreement", "target_error")],
}
"""Quantities that are equal throughout only if something was never computed, or saw the answer."""
_ENOUGH_APART = 0.005


def biases(fresh: pd.DataFrame, expected: pd.DataFrame) -> Iterator[str]:
    """Groups whose mean signed change is more than a bias allowed, plus the noise of that mean.

    Both tables have the same rows. The noise is measured on the changes themselves, so a study
    that moved little is held to little.
    """
    fresh, expected = (table.reset_index(drop=True) for table in (fresh, expected))
    if "seed" not in expected:  # a summary, which is checked against its rows
        return
    for column in number_columns(expected):
        if is_exact(column):
            continue
        change = (fresh[column] - expected[column]) / unit(column, expected[column])
        bias = usual_tolerance(column).bias
        if not change.abs().max() > bias:
            continue
        # Rows that share a fit move together, and count once.
        shared = _SOURCE if column in _OF_THE_SOURCE else RUN
        fits = expected.groupby([label for label in shared if label in expected]).ngroup()
        for name, members in _groups(expected):
            if not change[members].abs().max() > bias:
                continue
            runs = change[members].groupby(fits[members]).mean().dropna()
            if len(runs) < _FEWEST_RUNS:
                continue
            noise = stdtrit(len(runs) - 1, 1 - _FALSE_ALARM / 2) * runs.sem()
            if abs(runs.mean()) > bias + noise:
                yield (
                    f"{name}: {column} moved by {runs.mean():+.3g} on average over {len(runs)} "
                    f"runs, where {bias + noise:.2g} is allowed"
                )


def collapses(table: str, fresh: pd.DataFrame, expected: pd.DataFrame) -> Iterator[str]:
    """Groups in which two quantities have become one, though the reference has them apart."""
    for first, second in _DISTINCT.get(table, []):
        if {first, second} - {*expected, "0"}:
            continue
        now, before = (rows.eval(f"abs({first} - {second})") for rows in (fresh, expected))
        rows = expected.assign(now=now, before=before).dropna(subset=["now", "before"])
        for name, members in _groups(rows) if (now == 0).any() else ():
            if _has_collapsed(now[members], before[members]):
                yield f"{name}: {first} equals {second} in all {len(members)} rows"


def _has_collapsed(now: pd.Series, before: pd.Series) -> bool:
    """One equal row can be chance, and so can several where the reference was close."""
    return bool((now == 0).all() and (before > _ENOUGH_APART).sum() > 1)


def _groups(rows: pd.DataFrame) -> Iterator[tuple[str, pd.Index]]:
    """All the rows, each kind of row, and each kind within a dataset. None comes twice."""
    kinds, seen = [column for column in _KINDS if column in rows], {tuple(rows.index)}
    yield "all rows", rows.index
    within = ["dataset", *kinds] if "dataset" in rows else []
    for by in filter(None, (kinds, within)):
        for key, group in rows[by].groupby(by):
            if tuple(group.index) not in seen:
                seen.add(tuple(group.index))
                yield name_of(dict(zip(by, key, strict=True))), group.index
