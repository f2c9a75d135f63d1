"""Estimates for each week, region or other group of the target's rows."""

import re

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.data.classes import canonical
from shiftbound.evaluation.assessor import MIN_TARGET_ROWS, Assessor

MAX_GROUPS = 500


def estimates_by(assessor: Assessor, groups: pd.Series, method: str, delta: float) -> pd.DataFrame:
    names = groups.astype("str").fillna("(blank)").reset_index(drop=True)
    members = names.groupby(names.map(canonical)).indices
    if len(members) > MAX_GROUPS:
        raise InputError(
            f"--by: '{groups.name}' has {len(members):,} values; "
            f"the limit is {MAX_GROUPS}. Use a coarser column."
        )
    results = []
    for key in sorted(members, key=_natural):
        rows = members[key]
        error, upper, note = np.nan, None, f"under {MIN_TARGET_ROWS} rows"
        if len(rows) >= MIN_TARGET_ROWS:
            found = assessor.estimate(method, delta, rows)
            error, upper, note = found.error, found.upper, "no ceiling" * (found.upper is None)
        results.append(
            {
                "group": names[rows[0]],
                "rows": len(rows),
                "error": error,
                "upper": upper,
                "note": note,
            }
        )
    return pd.DataFrame(results).astype({"upper": float})


def _natural(name: str) -> list[int | str]:
    """Week 2 comes before week 10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]
