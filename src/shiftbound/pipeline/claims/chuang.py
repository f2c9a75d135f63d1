"""The claims of Chuang et al."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import pandas as pd

from shiftbound.pipeline.analyses.proxy_risk.tables import TABLE1, TABLE2
from shiftbound.pipeline.claims.intervals import jackknife
from shiftbound.pipeline.claims.statistics import by_run, correlation, difference, mean, trend
from shiftbound.pipeline.claims.verdicts import (
    CORRELATION,
    ERROR,
    Claim,
    Measure,
    direction,
)

_FAMILIES = "family in ('digits', 'office31', 'amazon')"
_SETTINGS = {
    "Amazon": "family == 'amazon'",
    "Office-31": "family == 'office31'",
    "MNIST to MNIST-M": (_MNIST_M := "source == 'mnist' and target == 'mnist_m'"),
    "SVHN to MNIST": "source == 'svhn' and target == 'mnist'",
}
_Side = Literal["above", "below"]
_MISS = "abs(estimate - target_error)"
_METHODS = {
    "proxy_risk": "proxy risk",
    "ben_david": "Ben-David's bound",
    "ben_david_invariant": "Ben-David's bound",
    "confidence_score": "the confidence score",
}


def claims() -> Iterator[Claim]:
    yield from _tables()
    yield from _estimates()
    yield from _complexity()
    yield from _choices()


def _finding(text: str, relation: _Side, table: str, where: str, measure: Measure) -> Claim:
    """About an error, or a difference of errors."""
    return direction(text, relation, ERROR, table, where, measure)


def _at_most(text: str, limit: float, table: str, where: str, measure: Measure) -> Claim:
    return Claim(text, limit, "below", ERROR, table, where, measure)


def _tables() -> Iterator[Claim]:
    pearson = correlation("pearson", "estimate", "target_error")
    for family, candidate, method, error, published in TABLE1.itertuples(index=False):
        where = f"family == '{family}' and candidate == '{candidate}' and method == '{method}'"
        text = f"of {_METHODS[method]}, {family}, {candidate}"
        yield Claim(
            f"Table 1: the error {text}", error, "equals", ERROR, "proxy_risk", where, mean(_MISS)
        )
        yield Claim(
            f"Table 1: Pearson {text}",
            published,
            "equals",
            CORRELATION,
            "proxy_risk",
            where,
            pearson,
        )
    for source, target, candidate, f1 in TABLE2.itertuples(index=False):
        yield Claim(
            f"Table 2: F1 of error detection, {source} to {target}, {candidate}",
            f1,
            "equals",
            ERROR,
            "error_detection",
            f"source == '{source}' and target == '{target}' and candidate == '{candidate}'",
            mean("f1_right"),
            "the right rows are taken as the positive class",
        )


def _estimates() -> Iterator[Claim]:
    finding = partial(_finding, table="proxy_risk")
    both = "family in ('digits', 'office31')"
    for candidate, bound in (("supervised", "ben_david"), ("dann", "ben_david_invariant")):
        where = f"{both} and candidate == '{candidate}'"
        sides: dict[str, _Side] = {bound: "above", "confidence_score": "below"}
        for method, side in sides.items():
            name = _METHODS[method]
            yield finding(
                f"Figure 9: proxy risk beats {name}, {candidate} (the difference in error)",
                "below",
                where=where,
                measure=difference(_MISS, "method", "proxy_risk", method),
            )
            yield finding(
                f"Figure 9: {name} lies {side} the true error, {candidate} (the difference)",
                side,
                where=f"{where} and method == '{method}'",
                measure=mean("estimate - target_error"),
            )
    yield finding(
        "Figure 9: complex check models overestimate (the difference from the true error)",
        "above",
        where=f"{both} and method == 'proxy_risk_complex'",
        measure=mean("estimate - target_error"),
    )
    yield finding(
        "Table 1: proxy risk does better on DANN than on supervised models (the difference)",
        "below",
        where=f"{both} and method == 'proxy_risk'",
        measure=difference(_MISS, "candidate", "dann", "supervised"),
    )


def _on_curves(statistic: Callable[..., float], *sweeps: str) -> Measure:
    """`statistic` takes a run's target errors along each of the sweeps."""

    def of_run(run: pd.DataFrame) -> float:
        curves = [run[run["sweep"] == s].sort_values("value")["target_error"] for s in sweeps]
        return math.nan if any(curve.empty for curve in curves) else statistic(*curves)

    return by_run(of_run)


def _dip(errors: pd.Series) -> float:
    """The lower end minus the mean of the middle: its least point would be low by chance alone."""
    return float(min(errors.iloc[0], errors.iloc[-1]) - errors.iloc[1:-1].mean())


def _spread(errors: pd.Series) -> float:
    return float(errors.max() - errors.min())


def _complexity() -> Iterator[Claim]:
    def toy_gap(rows: pd.DataFrame) -> float:
        errors = rows.groupby("encoder")["target_error"].mean()
        return float(errors["nonlinear"] - errors["linear"])

    yield _finding(
        "Figure 2: on the toy problem a nonlinear encoder is worse (the difference in error)",
        "above",
        "chuang_toy",
        "",
        partial(jackknife, statistic=toy_gap),
    )
    finding = partial(_finding, relation="above", table="complexity")
    for sweep, figures in (("encoder_depth", "Figures 4 and 5"), ("division", "Figure 6")):
        for setting, where in _SETTINGS.items():
            text = f"{figures}: error is a U-curve in the {sweep.replace('_', ' ')}, {setting}"
            yield finding(f"{text} (its dip)", where=where, measure=_on_curves(_dip, sweep))
    deepest = _on_curves(lambda errors: errors.iloc[-1] - errors.min(), "encoder_depth")
    gain = _on_curves(lambda errors: errors.iloc[0] - errors.iloc[-1], "predictor_depth")
    for text, value, setting, measure in (
        ("Figure 5: the cost of the deepest encoder", 0.198, "MNIST to MNIST-M", deepest),
        ("Figure 5: the cost of the deepest encoder", 0.088, "SVHN to MNIST", deepest),
        (
            "Figure 6: the range over divisions",
            0.195,
            "MNIST to MNIST-M",
            _on_curves(_spread, "division"),
        ),
        (
            "Figure 6: the range over divisions",
            0.104,
            "SVHN to MNIST",
            _on_curves(_spread, "division"),
        ),
        ("Figure 14: the gain from the deepest predictor", 0.009, "MNIST to MNIST-M", gain),
    ):
        where = _SETTINGS[setting]
        yield Claim(f"{text}, {setting}", value, "equals", ERROR, "complexity", where, measure)
    yield finding(
        "Figure 3: encoder depth moves target error more than source error (difference in range)",
        where=f"{_MNIST_M} and sweep == 'encoder_depth'",
        measure=by_run(lambda run: _spread(run["target_error"]) - _spread(run["source_error"])),
    )
    for figure, other in (
        ("5", "encoder_width"),
        ("14", "predictor_depth"),
        ("14", "predictor_width"),
    ):
        yield finding(
            f"Figure {figure}: encoder depth matters more than {other.replace('_', ' ')} "
            "(difference in range)",
            where=_MNIST_M,
            measure=_on_curves(lambda a, b: _spread(a) - _spread(b), "encoder_depth", other),
        )
    for text, measure in (
        (
            "Figures 10 and 11: an MLP encoder is worse than a CNN",
            _on_curves(lambda a, b: a.mean() - b.mean(), "mlp_depth", "encoder_depth"),
        ),
        (
            "Figure 10: it is worse still when deep",
            _on_curves(lambda errors: errors.iloc[-1] - errors.iloc[0], "mlp_depth"),
        ),
        (
            "Figure 10: when deep it is worse than no adaptation",
            _on_curves(lambda a, b: a.iloc[-1] - b.mean(), "mlp_depth", "source_only"),
        ),
    ):
        yield finding(f"{text} (the difference in error)", where=_MNIST_M, measure=measure)


def _choices() -> Iterator[Claim]:
    yield _at_most(
        "Figure 7: proxy risk finds the best division (the error lost)",
        0.02,
        "division_regret",
        _FAMILIES,
        mean("proxy_regret"),
    )
    yield _at_most(
        "Figure 7: that choice is robust to the second-level check model (range of error lost)",
        0.02,
        "division_regret",
        _FAMILIES,
        by_run(lambda run: _spread(run["proxy_regret"]) if len(run) > 1 else math.nan),
    )
    for setting in ("MNIST to MNIST-M", "SVHN to MNIST"):
        yield direction(
            f"Figure 8: proxy risk follows the target error in training, {setting} (Spearman)",
            "above",
            CORRELATION,
            "early_stopping",
            _SETTINGS[setting],
            trend("target_error", "disagreement"),
        )
    yield _at_most(
        "Figure 8: it is almost the same as that error, MNIST to MNIST-M (mean distance)",
        0.05,
        "early_stopping",
        _MNIST_M,
        mean("abs(disagreement - target_error)"),
    )
