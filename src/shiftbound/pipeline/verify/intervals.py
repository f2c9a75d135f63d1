"""The intervals that one table must give, from the rows of another.

A bootstrap's resamples are seeded, so its ends recompute exactly, but only by the same code.
"""

from collections.abc import Callable

import pandas as pd
from scipy.special import stdtrit

from shiftbound.pipeline.analyses.common.columns import (
    DOMAINS,
    PAIR,
    RUN,
    trainings,
    without_unscaled_twins,
)
from shiftbound.pipeline.analyses.common.correlations import correlate, mean_interval
from shiftbound.pipeline.analyses.dann.over_seeds import SEEDS, with_pairs
from shiftbound.pipeline.verify.summaries import OR_ELSE, Summary
from shiftbound.settings.objectives import CONTROL

_SPEARMAN, _PEARSON = ([f"{name}_low", f"{name}_high"] for name in ("spearman", "pearson"))
_STATISTIC = ["kind", "critics", "evaluation", "family"]


def _of_each_group(
    rows: pd.DataFrame, by: list[str], ends: Callable[[pd.DataFrame], dict[str, float]]
) -> pd.DataFrame:
    return pd.DataFrame(
        dict(zip(by, key, strict=True)) | ends(group) for key, group in rows.groupby(by)
    )


def _correlation_ends(values: pd.DataFrame, pairs: pd.Series) -> dict[str, float]:
    found = correlate(values.iloc[:, 0].to_numpy(), values.iloc[:, 1].to_numpy(), pairs.to_numpy())
    return {end: found[end] for end in (*_SPEARMAN, *_PEARSON)}


def _rankings(rows: pd.DataFrame) -> pd.DataFrame:
    def ends(group: pd.DataFrame) -> dict[str, float]:
        values, pairs = group[["divergence", "error_gap"]], group.groupby(PAIR).ngroup()
        unrounded = _correlation_ends(values.rank(), pairs)  # as format 1 ranks
        return _correlation_ends(values, pairs) | {e + OR_ELSE: unrounded[e] for e in _SPEARMAN}

    rows = rows.dropna(subset="error_gap")
    both = pd.concat([without_unscaled_twins(rows).assign(family="all"), rows])
    return _of_each_group(both, _STATISTIC, ends)


def _table1(rankings: pd.DataFrame) -> pd.DataFrame:
    papers = rankings.query("critics in ('paper', 'none') and evaluation == 'in_sample'")
    return papers[[*_STATISTIC, *_SPEARMAN, *_PEARSON]]


def _chuang_table1(rows: pd.DataFrame) -> pd.DataFrame:
    def ends(group: pd.DataFrame) -> dict[str, float]:
        pairs = group.groupby(DOMAINS).ngroup()
        return _correlation_ends(group[["estimate", "target_error"]], pairs)

    return _of_each_group(rows.dropna(subset="estimate"), ["dataset", "candidate", "method"], ends)


def _leaderboard(rows: pd.DataFrame) -> pd.DataFrame:
    def ends(group: pd.DataFrame) -> dict[str, float]:
        misses = (group["estimate"] - group["target_error"]).abs()
        low, high = mean_interval(misses.to_numpy(), group.groupby(DOMAINS).ngroup().to_numpy())
        return {"error_low": low, "error_high": high}

    rows = rows.dropna(subset=["estimate", "target_error"])
    return _of_each_group(pd.concat([rows.assign(family="all"), rows]), ["family", "method"], ends)


def _over_seeds(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """The mean and its Student's 95% interval, for each row of the table of methods."""
    by = ["dataset", "model", "training", "pair"]
    named = with_pairs(rows).assign(training=trainings(rows))
    found = named.groupby([*by, *SEEDS])[column].mean().groupby(by).agg(["mean", "std", "count"])
    margin = stdtrit(found["count"] - 1, 0.975) * found["std"] / found["count"] ** 0.5
    return found.assign(low=found["mean"] - margin, high=found["mean"] + margin)


def _risks(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.query("theorem == 'thm6'") if "theorem" in rows else rows
    return _over_seeds(rows, "target_risk").reset_index()


def _differences_from_control(rows: pd.DataFrame) -> pd.DataFrame:
    same, is_control = [*RUN, "prior_sd", "damping"], rows["method"] == CONTROL
    controls = rows[is_control].rename(columns={"target_risk": "control"})[[*same, "control"]]
    paired = rows[~is_control].merge(controls, on=same).eval("change = target_risk - control")
    names = {"mean": "difference", "low": "difference_low", "high": "difference_high"}
    return _over_seeds(paired, "change")[[*names]].rename(columns=names).reset_index()


INTERVALS: list[tuple[str, str, Summary]] = [
    ("rankings", "divergences", _rankings),
    ("table1", "rankings", _table1),
    ("chuang_table1", "proxy_risk", _chuang_table1),
    ("leaderboard", "estimates", _leaderboard),
    ("methods", "bounds", _risks),
    ("methods", "adapted", _risks),
    ("methods", "adapted", _differences_from_control),
]
"""A table, the table that it follows from, and how."""
