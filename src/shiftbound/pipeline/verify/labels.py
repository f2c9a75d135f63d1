"""Which columns say which row is which, and a readable name for each row."""

import pandas as pd

NUMERIC_LABELS = frozenset(
    {"source_half", "target_half", "split_seed", "seed", "prior_sd", "damping"}
    | {"value", "division", "second_level", "epoch", "labels"}
)
"""With the columns of text, these say which row is which."""
CHOICES = ("by_proxy", "by_source", "best")
"""The division or epoch that each rule picked."""
NOT_COMPARED = frozenset(
    {"note", "scenario", "learned", "two_classes", "restarts", "feasible_epochs", "not_aligned"}
    | {*CHOICES, "picked", "low", "high"}
    | {
        f"{name}_{end}"
        for name in ("spearman", "pearson", "difference", "error")
        for end in ("low", "high")
    }
)
"""Remarks, intervals, and outcomes that flip on a near tie.

They are not compared with the reference's. Intervals and choices are checked within a study.
"""


def number_columns(table: pd.DataFrame) -> list[str]:
    return [c for c in table.select_dtypes("number") if c not in NUMERIC_LABELS | NOT_COMPARED]


def label_columns(table: pd.DataFrame) -> list[str]:
    return [c for c in table if c not in NOT_COMPARED.union(number_columns(table))]


def by_label(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Indexed by a readable name for each row. A repeated name gets a number."""
    names = pd.Series([*map(name_of, table[keys].to_dict("records"))], dtype="str")
    repeats = names.groupby(names).cumcount()
    return table.set_axis(names.where(repeats == 0, names + " #" + (repeats + 1).astype("str")))


def name_of(labels: dict[str, object]) -> str:
    return " ".join(f"{key}={value}".removesuffix(".0") for key, value in labels.items())
