"""How far a number, and the mean of a group of them, may lie from the reference's.

Other hardware rounds differently and can draw other dropout masks, so a fit moves about as it
would under a new seed. An adversarial fit can settle somewhere else altogether.
docs/evaluation.md gives the measurements behind these values.
"""

from typing import NamedTuple

import pandas as pd

from shiftbound.pipeline.planning.families import UNSCALED


class Tolerance(NamedTuple):
    row: float
    bias: float
    """What the mean signed change of a group may be, beyond the noise of that mean."""


_EXACT = {"m", "draws", "delta", "draws_delta", "hoeffding", "vc_dimension", "count"}
_EXACT |= {"rows", "pairs", "source_rows", "target_rows", "majority_error"}
_USUAL = Tolerance(0.06, 0.01)
_BY_QUANTITY = (
    dict.fromkeys(
        ("adaptability", "certificate", "upper", "auroc", "distance"), Tolerance(0.1, 0.015)
    )
    | dict.fromkeys(
        ("divergence", "certified_divergence", "critic_divergence", "bound", "cost", "inequality"),
        Tolerance(0.2, 0.02),
    )
    | dict.fromkeys(("spearman", "pearson", "coverage"), Tolerance(0.3, 0.02))
    | {"flatness": Tolerance(0.06, 0.003)}
    | {"width": Tolerance(0.15, 0.02)}  # rounding makes an audit draw other rows
    | {"kl": Tolerance(0.25, 0.1)}  # in multiples of `unit`
)
_ADVERSARIAL_TABLES = (
    "dann",
    "adapted",
    "selection",
    "proxy_risk",
    "complexity",
    "error_",
    "early_",
    "division",
    "chuang",
)
_ADVERSARIAL_METHODS = ("dann", "proxy_risk", "self_training", "dis2")
_UNSTABLE_FACTOR = 3


def is_exact(column: str) -> bool:
    return column in _EXACT or column.startswith("published")


def unit(column: str, reference: pd.Series) -> pd.Series | float:
    """What a change is divided by. A KL spans orders of magnitude, so its change is relative."""
    return 4 + reference if column == "kl" else 1.0


def usual_tolerance(column: str) -> Tolerance:
    quantity = column.removesuffix("_before").removesuffix("_eq16").removesuffix("_thm6")
    return _BY_QUANTITY.get({"label_free_terms": "bound"}.get(quantity, quantity), _USUAL)


def row_tolerance(table: str, column: str, reference: pd.DataFrame) -> pd.Series:
    """For each row of the reference's table."""
    if is_exact(column):
        return reference[column].abs() * 1e-9
    factor = is_unstable(table, reference).map({True: _UNSTABLE_FACTOR, False: 1})
    return factor * usual_tolerance(column).row * unit(column, reference[column])


def excused(table: str, reference: pd.DataFrame, excess: pd.Series) -> pd.Series:
    """Unstable rows whose dataset and method keep the tolerance on average.

    `excess` is each row's absolute change less its tolerance.
    """
    unstable = is_unstable(table, reference)
    labels = reference.reindex(columns=["dataset", "method"]).astype("str")
    groups = excess.groupby([unstable, labels["dataset"], labels["method"]], dropna=False)
    return unstable & (groups.transform("mean", skipna=False) <= 0)


def is_unstable(table: str, reference: pd.DataFrame) -> pd.Series:
    """Adversarial fits, and those on unscaled inputs, which the fixed schedule suits badly."""
    labels = reference.reindex(columns=["method", "training", "family"]).astype("str")
    return (
        labels["method"].isin(_ADVERSARIAL_METHODS)
        | labels["training"].str.startswith("DANN", na=False)
        | labels["family"].str.endswith(UNSCALED, na=False)
        | table.startswith(_ADVERSARIAL_TABLES)
    )
