"""How the numbers of one row follow from each other."""

from collections.abc import Callable

import pandas as pd
from scipy.special import bdtrik

from shiftbound.bounds import theorems
from shiftbound.bounds.binomial import binomial_upper
from shiftbound.pipeline.analyses.bounds.tables import TERMS
from shiftbound.pipeline.analyses.bounds.tasks import REPEATS
from shiftbound.pipeline.analyses.embedding_terms.report import THEOREM6

Formula = str | Callable[[pd.DataFrame], pd.Series]
"""Gives what a column must be. NaN leaves a row unchecked."""


def _each(function: Callable[..., float], arguments: pd.DataFrame) -> pd.Series:
    """NaN for a row that lacks an argument, or has one outside the function's domain."""
    usable = arguments[(arguments >= 0).all(axis=1) & (arguments[["m", "delta"]] > 0).all(axis=1)]
    values = [function(*row) for row in usable.itertuples(index=False)]
    return pd.Series(values, usable.index, float).reindex(arguments.index)


def _certificate_of(risk: str) -> Formula:
    def formula(rows: pd.DataFrame) -> pd.Series:
        # Repeated rows add a term that the table does not hold. Format 1 has a single delta.
        has_repeats = rows["note"].astype("str").str.contains(REPEATS, na=False)
        arguments = rows.assign(
            risk=rows.eval(risk).mask(has_repeats),
            draws_delta=rows.get("draws_delta", rows["delta"]),
        )
        columns = ["risk", "draws", "kl", "m", "delta", "draws_delta"]
        return _each(theorems.certificate, arguments[columns])

    return formula


def _nearest_test_set_certificate(rows: pd.DataFrame) -> pd.Series:
    """It is Clopper and Pearson's bound for some whole number of mistakes."""
    certificate = rows["test_set_certificate"].where(rows["test_set_certificate"] < 1)
    delta = rows["delta"].mask(rows["hoeffding"] > 0, 2 * rows["delta"])
    arguments = rows.assign(mistakes=bdtrik(delta, rows["m"], certificate).round(), delta=delta)
    return _each(binomial_upper, arguments[["mistakes", "m", "delta"]])


def _whole_rows(error: str) -> Formula:
    """An error is a whole number of mistakes, divided by the number of rows."""
    count = "source_rows" if error.startswith("source") else "target_rows"
    return lambda rows: (rows[error] * rows[count]).round() / rows[count]


_GAP = {"error_gap": "abs(target_error - source_error)"}
_ERRORS = {error: _whole_rows(error) for error in ("source_error", "target_error")}
_ERRORS_BEFORE = {f"{error}_before": _whole_rows(f"{error}_before") for error in _ERRORS}
_REGRET: dict[str, Formula] = {"proxy_minus_source": "proxy_regret - source_regret"}
IDENTITIES: dict[str, dict[str, Formula]] = {
    "bounds": {
        "bound": " + ".join(TERMS),
        "certified_divergence": "divergence - hoeffding",
        "complexity": lambda rows: _each(theorems.complexity, rows[["kl", "m", "delta"]]),
        "certificate": _certificate_of(
            "source_risk + adaptability + flatness + certified_divergence"
        ),
        "direct_certificate": _certificate_of("target_risk"),
        "test_set_certificate": _nearest_test_set_certificate,
    },
    "models": _ERRORS | _GAP,
    "dann": _ERRORS | _ERRORS_BEFORE | _GAP,
    "divergences": {**_GAP},
    "theorem1": {"bound": "source_error + divergence + adaptability + complexity"},
    "germain": {"inequality": "source_risk + divergence / 2 + adaptability"},
    "shortcut": {"cost": "bound_thm6 - bound_eq16"},
    "selection": {"regret": "target_error - best_error"},
    "chuang_theorem6": {"bound": " + ".join(THEOREM6)},
    "division_regret": _REGRET,
    "early_stopping_regret": _REGRET,
}
ORDERINGS = {
    "bounds": [("target_risk", "direct_certificate"), ("direct_certificate", "certificate")],
    "adapted": [("target_risk", "bound"), ("direct_certificate", "certificate")],
    "theorem1": [("target_error", "bound")],
    "chuang_theorem6": [("target_error", "bound")],
    "selection": [("best_error", "target_error")],
    "methods": [("low", "mean"), ("mean", "high")],
}
"""Pairs of columns, of which the first is never above the second."""
FORMAT_2_ORDERINGS = [("target_risk", "bound"), ("critic_divergence", "divergence")]
"""Of `bounds`. In format 1 the divergence is the critics' alone, so a bound can miss the risk."""
