"""Ways to measure a claim on the rows of a tidy table."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from shiftbound.pipeline.analyses.common.columns import PAIR, RUN
from shiftbound.pipeline.analyses.common.correlations import correlate
from shiftbound.pipeline.claims.verdicts import Interval, Measure, mean_of


def mean(expression: str) -> Measure:
    return mean_of(lambda rows: rows.eval(expression).astype(float))


def correlation(method: str, first: str, second: str) -> Measure:
    """With the bootstrap interval of the papers' tables."""

    def measure(rows: pd.DataFrame) -> Interval:
        pairs = rows.groupby(PAIR).ngroup().to_numpy()
        found = correlate(rows[first].to_numpy(), rows[second].to_numpy(), pairs)
        return Interval(*(found[method + end] for end in ("", "_low", "_high")))

    return measure


def by_run(statistic: Callable[[pd.DataFrame], float]) -> Measure:
    return mean_of(lambda rows: rows.groupby(RUN)[rows.columns].apply(statistic))


def trend(along: str, of: str) -> Measure:
    """The Spearman correlation within each run. A value that never moves has none: 0."""

    def statistic(run: pd.DataFrame) -> float:
        if run[along].nunique() < 2:
            return math.nan
        return float(run[along].corr(run[of], "spearman")) if run[of].nunique() > 1 else 0.0

    return lambda rows: Interval(*np.clip(by_run(statistic)(rows), -1, 1).tolist())


def difference(expression: str, label: str, first: str, second: str) -> Measure:
    """The mean of `expression` where `label` is `first`, minus where it is `second`, by run."""

    def values(rows: pd.DataFrame) -> pd.Series:
        table = rows.assign(value=rows.eval(expression)).pivot_table("value", RUN, label)
        both = table.reindex(columns=[first, second])
        return both[first] - both[second]

    return mean_of(values)
