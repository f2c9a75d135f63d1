"""How far a number may lie from the reference's.

Other hardware rounds differently and can draw other dropout masks, so a fit moves about as it
would under a new seed. An adversarial fit can settle somewhere else altogether.
"""

import numpy as np
import pandas as pd

NUMERIC_LABELS = frozenset(
    {"source_half", "target_half", "split_seed", "seed", "prior_sd", "damping"}
    | {"value", "division", "second_level", "epoch", "labels"}
)
"""With the columns of text, these say which row is which."""
NOT_COMPARED = frozenset(
    {
        "note",
        "scenario",
        "verdict",
        "learned",
        "two_classes",
        "restarts",
        "feasible_epochs",
        "not_aligned",
    }
    | {"by_proxy", "by_source", "best", "picked", "low", "high"}
    | {f"{name}_{end}" for name in ("spearman", "pearson", "difference") for end in ("low", "high")}
)
"""Remarks, intervals, and outcomes that flip on a near tie."""

_EXACT = {"m", "draws", "delta", "rows", "pairs", "count", "source_rows", "target_rows"}
_USUAL = 0.06
_BY_COLUMN = (
    dict.fromkeys(("adaptability", "certificate", "upper", "auroc", "distance"), 0.1)
    | dict.fromkeys(
        ("divergence", "certified_divergence", "critic_divergence", "bound", "cost", "inequality"),
        0.2,
    )
    | {"width": 0.15}  # rounding makes an audit draw other rows
    | dict.fromkeys(("spearman", "pearson", "coverage"), 0.3)
)
_ADVERSARIAL_TABLES = (
    "dann",
    "selection",
    "proxy_risk",
    "complexity",
    "error_",
    "early_",
    "division",
    "chuang",
)
_ADVERSARIAL_METHODS = ("dann", "proxy_risk", "self_training", "dis2")
_ADVERSARIAL_FACTOR = 3


def tolerance(table: str, column: str, reference: pd.DataFrame) -> pd.Series:
    """For each row of the reference's table."""
    values = reference[column]
    if column in _EXACT or column.startswith("published"):
        return values.abs() * 1e-9
    if table == "claims":
        return (reference["high"] - reference["low"]).fillna(np.inf).clip(lower=_USUAL)
    quantity = column.removesuffix("_before").removesuffix("_eq16").removesuffix("_thm6")
    quantity = {"label_free_terms": "bound"}.get(quantity, quantity)
    usual = 1 + values / 4 if column == "kl" else _BY_COLUMN.get(quantity, _USUAL)
    return _adversarial(table, reference).map({True: _ADVERSARIAL_FACTOR, False: 1}) * usual


def excused(table: str, reference: pd.DataFrame, excess: pd.Series) -> pd.Series:
    """Adversarial rows whose dataset and method keep the tolerance on average.

    `excess` is each row's absolute change less its tolerance.
    """
    adversarial = _adversarial(table, reference)
    labels = reference.reindex(columns=["dataset", "method"]).astype("str")
    groups = excess.groupby([adversarial, labels["dataset"], labels["method"]], dropna=False)
    return adversarial & (groups.transform("mean", skipna=False) <= 0)


def _adversarial(table: str, reference: pd.DataFrame) -> pd.Series:
    labels = reference.reindex(columns=["method", "training"]).astype("str")
    return (
        labels["method"].isin(_ADVERSARIAL_METHODS)
        | labels["training"].str.startswith("DANN", na=False)
        | table.startswith(_ADVERSARIAL_TABLES)
    )
