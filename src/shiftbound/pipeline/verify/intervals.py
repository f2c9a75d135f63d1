"""The intervals that one table must give, from the rows of another.

A bootstrap's resamples are seeded, so its ends recompute exactly, but only by the same code.
"""

from collections.abc import Callable

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import DOMAINS, RUN, trainings
from shiftbound.pipeline.analyses.common.correlations import correlate, mean_interval
from shiftbound.pipeline.analyses.dann.over_seeds import over_seeds, with_pairs
from shiftbound.pipeline.analyses.divergences.tables import STATISTIC, correlations
from shiftbound.pipeline.verify.summaries import OR_ELSE, Summary
from shiftbound.settings.objectives import CONTROL

_SPEARMAN, _PEARSON = ([f"{name}_low", f"{name}_high"] for name in ("spearman", "pearson"))
_RANKING_ENDS = [*STATISTIC, "family", *_SPEARMAN, *_PEARSON]


def _of_each_group(
    rows: pd.DataFrame, by: list[str], ends: Callable[[pd.DataFrame], dict[str, float]]
) -> pd.DataFrame:
    return pd.DataFrame(
        dict(zip(by, key, strict=True)) | ends(group) for key, group in rows.groupby(by)
    )


def _rankings(rows: pd.DataFrame) -> pd.DataFrame:
    ranks = rows[["divergence", "error_gap"]].rank()  # unrounded, as format 1 ranks
    found, unrounded = correlations(rows), correlations(rows.assign(**ranks))
    if found.empty:
        return found
    return found[_RANKING_ENDS].join(unrounded[_SPEARMAN].add_suffix(OR_ELSE))


def _table1(rankings: pd.DataFrame) -> pd.DataFrame:
    papers = rankings.query("critics in ('paper', 'none') and evaluation == 'in_sample'")
    return papers[_RANKING_ENDS]


def _chuang_table1(rows: pd.DataFrame) -> pd.DataFrame:
    def ends(group: pd.DataFrame) -> dict[str, float]:
        pairs = group.groupby(DOMAINS).ngroup().to_numpy()
        found = correlate(group["estimate"].to_numpy(), group["target_error"].to_numpy(), pairs)
        return {end: found[end] for end in _PEARSON}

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
    named = with_pairs(rows).assign(training=trainings(rows))
    found = over_seeds(named, ["dataset", "model", "training", "pair"], column)
    return found.assign(low=found["mean"] - found["margin"], high=found["mean"] + found["margin"])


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
