"""Ways to measure a claim on the rows of a tidy table."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

from shiftbound.pipeline.analyses.common.columns import DOMAINS, RUN
from shiftbound.pipeline.analyses.common.correlations import TIE_DECIMALS
from shiftbound.pipeline.claims.intervals import Interval, jackknife
from shiftbound.pipeline.claims.verdicts import Measure

Method = Literal["pearson", "spearman"]
_ENOUGH_PAIRS = 3


def mean(expression: str) -> Measure:
    return _mean_of(lambda rows: rows.assign(measured=rows.eval(expression).astype(float)))


def share(condition: str) -> Measure:
    return lambda rows: _clipped(mean(condition)(rows), least=0)


def correlation(method: Method, first: str, second: str) -> Measure:
    """Over all rows, as in the papers' tables."""

    def measure(rows: pd.DataFrame) -> Interval:
        return _clipped(jackknife(rows, lambda part: across_pairs(part, method, first, second)))

    return measure


def across_pairs(rows: pd.DataFrame, method: Method, first: str, second: str) -> float:
    """A correlation, if there are enough pairs of domains and neither column is constant."""
    rows = rows.dropna(subset=[first, second])
    if len(rows[DOMAINS].drop_duplicates()) < _ENOUGH_PAIRS:
        return math.nan
    return _correlation(rows[first], rows[second], method)


def by_run(statistic: Callable[[pd.DataFrame], float]) -> Measure:
    """The mean of a statistic of each run's rows."""

    def values(rows: pd.DataFrame) -> pd.DataFrame:
        found = [(*labels, statistic(run)) for labels, run in rows.groupby(RUN)]
        return pd.DataFrame(found, columns=[*RUN, "measured"])

    return _mean_of(values)


def trend(along: str, of: str) -> Measure:
    """The Spearman correlation within each run. A value that never moves has none: 0."""

    def statistic(run: pd.DataFrame) -> float:
        if run[along].nunique() < 2:
            return math.nan
        return _correlation(run[along], run[of], "spearman") if run[of].nunique() > 1 else 0.0

    return lambda rows: _clipped(by_run(statistic)(rows))


def difference(expression: str, label: str, first: str, second: str) -> Measure:
    """The mean of `expression` where `label` is `first`, minus where it is `second`, by run."""

    def values(rows: pd.DataFrame) -> pd.DataFrame:
        table = rows.assign(value=rows.eval(expression)).pivot_table("value", RUN, label)
        both = table.reindex(columns=[first, second])
        return (both[first] - both[second]).rename("measured").reset_index()

    return _mean_of(values)


def _mean_of(values: Callable[[pd.DataFrame], pd.DataFrame]) -> Measure:
    """`values` gives labelled rows with the column `measured`."""

    def measure(rows: pd.DataFrame) -> Interval:
        known = values(rows).dropna(subset="measured")
        return jackknife(known, lambda part: part["measured"].mean())

    return measure


def _correlation(first: pd.Series, second: pd.Series, method: Method) -> float:
    first, second = first.round(TIE_DECIMALS), second.round(TIE_DECIMALS)
    if min(first.nunique(), second.nunique()) < 2:
        return math.nan
    return float(first.rank().corr(second.rank()) if method == "spearman" else first.corr(second))


def _clipped(found: Interval, least: float = -1) -> Interval:
    return Interval(*np.clip(found, least, 1).tolist())
