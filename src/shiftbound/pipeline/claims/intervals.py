"""95% intervals over seeds and splits. A benchmark's pairs are fixed, so they add no width."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

SEEDS = ["split_seed", "seed"]


class Interval(NamedTuple):
    measured: float = math.nan
    low: float = math.nan
    high: float = math.nan


def jackknife(rows: pd.DataFrame, statistic: Callable[[pd.DataFrame], float]) -> Interval:
    """The statistic of all the rows, with an interval from leaving out each seed in turn.

    For a mean, this is Student's interval on the means of the seeds. Where both kinds of seed
    vary, their variances add, with Satterthwaite's degrees of freedom. That counts the noise of a
    single run twice, and so errs on the wide side.

    Parameters
    ----------
    rows
        Of a tidy table, with the column `seed`, and perhaps `split_seed` and `dataset`.
    statistic
        Of any subset of the rows.

    Returns
    -------
    Interval
        Its ends are NaN if any dataset has a single run, whose noise nothing here measures.

    Examples
    --------
    >>> rows = pd.DataFrame({"seed": [0, 1, 2], "error": [0.1, 0.2, 0.3]})
    >>> [round(end, 2) for end in jackknife(rows, lambda part: part["error"].mean())]
    [0.2, -0.05, 0.45]

    References
    ----------
    Efron and Stein (1981), The Jackknife Estimate of Variance.
    """
    if rows.empty:
        return Interval()
    whole = float(statistic(rows))
    seeds = rows.reindex(columns=["dataset", *SEEDS], fill_value=0)
    varies = seeds.groupby("dataset")[SEEDS].transform("nunique") > 1
    if not varies.any(axis=1).all():
        return Interval(whole)
    variances, freedoms = [], []
    for kind in varies.columns[varies.any()]:
        # By position, so that datasets which number their seeds differently lose one together.
        position = seeds.groupby("dataset")[kind].rank("dense").where(varies[kind])
        without = [statistic(rows[position != each]) for each in position.dropna().unique()]
        freedoms.append(len(without) - 1)
        variances.append(freedoms[-1] * np.var(without))
    variance = float(np.sum(variances))
    if variance == 0:
        return Interval(whole, whole, whole)
    freedom = 1 / np.sum(np.square(np.divide(variances, variance)) / freedoms)
    margin = float(stdtrit(freedom, 0.975) * math.sqrt(variance))
    return Interval(whole, whole - margin, whole + margin)
