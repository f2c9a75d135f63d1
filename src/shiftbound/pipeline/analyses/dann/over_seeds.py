"""Means over seeds with their intervals, and tables of them."""

import pandas as pd
from scipy.special import stdtrit

from shiftbound.pipeline.analyses.common.columns import pair_names
from shiftbound.rendering.table import plus_minus

SEEDS = ["split_seed", "seed"]


def with_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(pair=pair_names(rows).str.replace("→", "to"))


def over_seeds(rows: pd.DataFrame, by: list[str], column: str) -> pd.DataFrame:
    """`mean`, `std`, `count`, and `margin`: half the width of Student's 95% interval.

    Rows that share their seeds are averaged first, since they are not independent.
    """
    of_each_seed = rows.groupby([*by, *SEEDS], sort=False)[column].mean()
    found = of_each_seed.groupby(by, sort=False).agg(["mean", "std", "count"])
    error = found["std"] / found["count"] ** 0.5
    return found.assign(margin=stdtrit(found["count"] - 1, 0.975) * error)


def as_text(found: pd.DataFrame, signed: bool = False) -> pd.Series:
    """Of the answer of `over_seeds`."""
    pairs = zip(found["mean"], found["margin"], strict=True)
    return pd.Series([plus_minus(mean, margin, signed) for mean, margin in pairs], found.index)


def without_constants(shown: pd.DataFrame, columns: list[str]) -> tuple[pd.DataFrame, str]:
    """Without those of `columns` that have one value, and a sentence that gives those values."""
    constant = {name: shown[name].iloc[0] for name in columns if shown[name].nunique() == 1}
    said = ", ".join(f"{name} {value}" for name, value in constant.items())
    return shown.drop(columns=[*constant]), f" On {said}." if said else ""
