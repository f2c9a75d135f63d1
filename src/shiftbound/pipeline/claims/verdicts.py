"""Claims, their intervals, and the rule that gives their verdicts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from shiftbound.pipeline.analyses.common.columns import DOMAINS
from shiftbound.pipeline.artifacts import NOT_ALIGNED

Tables = dict[str, pd.DataFrame]
"""A study's tidy tables, by name."""
Relation = Literal["equals", "above", "below"]
_ENOUGH_PAIRS = 3


class Scale(NamedTuple):
    widest: float
    """The widest interval that can settle a number."""
    slack: float
    """How far outside the interval a published number may lie."""


CORRELATION, ERROR = Scale(0.3, 0.05), Scale(0.05, 0.01)


class Interval(NamedTuple):
    measured: float
    low: float
    high: float


Measure = Callable[[pd.DataFrame], Interval]


@dataclass(frozen=True)
class Claim:
    text: str
    published: float
    """The paper's number, or for a finding in words, the threshold of our statistic."""
    relation: Relation
    scale: Scale
    table: str
    where: str
    """A pandas query for the rows of the tidy table that the claim is about."""
    measure: Measure
    note: str = ""

    def rows(self, tables: Tables) -> pd.DataFrame:
        rows = tables.get(self.table, pd.DataFrame())
        if "note" in rows:  # such a run has no number to judge
            rows = rows[rows["note"] != NOT_ALIGNED]
        return rows.query(self.where) if self.where and len(rows) else rows


def verdict(claim: Claim, found: Interval) -> str:
    """A number needs a narrow interval. A finding in words only needs one that is on one side."""
    if math.isnan(found.measured):
        return "not run"
    narrow = found.high - found.low <= claim.scale.widest
    low, high = found.low - claim.published, found.high - claim.published
    if claim.relation == "equals":
        near = low - claim.scale.slack <= 0 <= high + claim.scale.slack
        return "inconclusive" if not narrow else "reproduced" if near else "differs"
    if claim.relation == "below":
        low, high = -high, -low
    return "reproduced" if low > 0 else "differs" if narrow or high <= 0 else "inconclusive"


def jackknife(rows: pd.DataFrame, statistic: Callable[[pd.DataFrame], float]) -> Interval:
    """A 95% interval from leaving out each pair of domains, or with few of those, each run.

    For a mean over units of one size, this is Student's interval.
    """
    if rows.empty:
        return Interval(math.nan, math.nan, math.nan)
    pairs = [column for column in DOMAINS if column in rows]
    few = not pairs or rows.groupby(pairs).ngroups < _ENOUGH_PAIRS
    seeds = [column for column in ("split_seed", "seed") if few and column in rows]
    units, whole = rows.groupby([*pairs, *seeds]).ngroup(), float(statistic(rows))
    if (count := units.nunique()) < 2:
        return Interval(whole, math.nan, math.nan)
    without = np.array([statistic(rows[units != unit]) for unit in range(count)])
    margin = float(stdtrit(count - 1, 0.975) * np.sqrt((count - 1) * without.var()))
    return Interval(whole, whole - margin, whole + margin)


def mean_of(values: Callable[[pd.DataFrame], pd.Series]) -> Measure:
    """`values` gives a number for each row, or for each run under an index of its labels."""

    def measure(rows: pd.DataFrame) -> Interval:
        found = values(rows).rename("measured")
        labelled = found.reset_index() if found.index.nlevels > 1 else rows.assign(measured=found)
        return jackknife(labelled.dropna(subset="measured"), lambda part: part["measured"].mean())

    return measure
