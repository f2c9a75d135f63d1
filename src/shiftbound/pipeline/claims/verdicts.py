"""Claims, and the rule that gives their verdicts."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from shiftbound.pipeline.claims.intervals import Interval

Tables = dict[str, pd.DataFrame]
"""A study's tidy tables, by name."""
Relation = Literal["equals", "above", "below"]
Measure = Callable[[pd.DataFrame], Interval]


class Scale(NamedTuple):
    widest: float
    """The widest interval that can reproduce a number."""
    least_effect: float
    """What a finding in words must show, unless it names a threshold of its own."""


CORRELATION, ERROR = Scale(0.3, 0.1), Scale(0.05, 0.01)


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
    decimals: int = 3
    """To which the paper rounds its number."""
    experiments: Mapping[str, Measure] = field(default_factory=dict)
    """From a possible cause of a difference to the same statistic with that cause removed."""

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.query(self.where) if self.where and len(table) else table


def direction(
    text: str,
    side: Literal["above", "below"],
    scale: Scale,
    table: str,
    where: str,
    measure: Measure,
) -> Claim:
    """A finding in words: that the statistic is on one side of 0, by the scale's least effect."""
    threshold = scale.least_effect if side == "above" else -scale.least_effect
    return Claim(text, threshold, side, scale, table, where, measure)


def verdict(claim: Claim, found: Interval) -> str:
    """Judge a claim by a 95% interval.

    A number differs if the interval excludes it, allowing for the paper's rounding. It is
    reproduced if an interval of at most `claim.scale.widest` holds it. A finding in words is
    reproduced or differs if the interval is wholly on one side of its threshold.

    Returns
    -------
    str
        "reproduced", "differs", or in any other case, "inconclusive".
    """
    if math.isnan(found.low):
        return "inconclusive"
    low, high = found.low - claim.published, found.high - claim.published
    if claim.relation == "equals":
        rounding = 0.5 * 10**-claim.decimals
        if low > rounding or high < -rounding:
            return "differs"
        return "reproduced" if high - low <= claim.scale.widest else "inconclusive"
    if claim.relation == "below":
        low, high = -high, -low
    return "reproduced" if low > 0 else "differs" if high < 0 else "inconclusive"
