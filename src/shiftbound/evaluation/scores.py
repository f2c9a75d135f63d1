"""Which kind of scores these are, and the probabilities that they stand for."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp, softmax

ScoreKind = Literal["probabilities", "percentages", "log_probabilities", "logits"]
SCORE_KINDS: tuple[ScoreKind, ...] = get_args(ScoreKind)
Kind = ScoreKind | Literal["one-against-all scores", "one-against-one scores"]
_Array = NDArray[Any]
_ROUNDING = 1e-6


def probabilities(scores: _Array, kind: Kind) -> _Array:
    """Of scores shaped (rows, columns). One column stays one column."""
    values = scores.astype(np.float64)
    if kind == "one-against-one scores":
        values, kind = _votes(values), "logits"
    if kind == "logits":
        return np.asarray(expit(values) if values.shape[1] == 1 else softmax(values, axis=1))
    if kind == "log_probabilities":
        values = np.exp(values)
    elif kind == "percentages":
        values /= 100
    if values.shape[1] == 1:
        return values.clip(0, 1)
    values = values.clip(1e-300)
    return np.asarray(values / values.sum(1, keepdims=True))


def fits(scores: _Array, kind: Kind) -> NDArray[np.bool_]:
    """For each row, whether it could be scores of this kind."""
    width = scores.shape[1]
    slack = min(0.01 + 0.005 * width, 0.1)
    if kind in ("logits", "one-against-one scores"):
        return np.ones(len(scores), bool)
    if kind == "one-against-all scores":
        return np.asarray((scores >= -_ROUNDING).all(1))
    if kind == "log_probabilities":
        sums_to_one = width == 1 or np.abs(logsumexp(scores, axis=1)) <= slack
        return np.asarray((scores <= _ROUNDING).all(1) & sums_to_one)
    whole = 100 if kind == "percentages" else 1
    inside = ((scores >= -_ROUNDING * whole) & (scores <= (1 + _ROUNDING) * whole)).all(1)
    return np.asarray(inside & (width == 1 or np.abs(scores.sum(1) / whole - 1) <= slack))


def kind_of_columns(sample: _Array) -> Kind:
    """Rows of several scores show their kind by what they add up to."""
    for kind in SCORE_KINDS[:-1]:
        if fits(sample, kind).mean() >= 0.5:  # the other rows are then mistakes
            return kind
    totals = sample.sum(1)
    if sample.min() >= 0 and (sample.max() <= 1 or np.ptp(totals) <= 1e-3 * totals.mean()):
        return "one-against-all scores"
    return "logits"


def kind_of_column(column: _Array, happened: _Array) -> Kind | None:
    """The kind under which one column of scores best forecasts `happened`. None if none does."""
    if fits(column, "probabilities").all():
        return "probabilities"
    losses = {
        kind: np.mean((probabilities(column, kind)[:, 0] - happened) ** 2)
        for kind in SCORE_KINDS
        if fits(column, kind).mean() >= 0.9
    }
    best = min(losses, key=losses.__getitem__)
    if best == "logits" and column.min() < 0 < column.max():
        return best
    return best if losses[best] <= 1.1 * max(happened.var(), 0.05) else None


def looks_different(source: _Array, target: _Array, kind: Kind) -> ScoreKind | None:
    """The kind that a target's one column has instead, though the source's kind fits it too."""

    def share(column: _Array, low: float, high: float) -> float:
        return float(np.mean((column >= low) & (column <= high)))

    if kind in ("logits", "percentages") and share(target, 0, 1) == 1:
        return "probabilities" if share(source, 0, 1) < 0.8 else None
    if kind == "logits" and share(target, 0, 100) == 1 and target.max() > 50 > 2 * source.max():
        return "percentages"
    if kind == "logits" and target.max() <= 0 < source.max():
        # Logits thin out gradually. Log-probabilities run up to 0 and stop.
        near_zero = share(target, -0.5, 0) * len(target)
        return "log_probabilities" if near_zero >= min(12, len(target) / 4) else None
    return None


def pair_count(classes: int) -> int:
    return classes * (classes - 1) // 2


def _votes(pairs: _Array) -> _Array:
    """Each class's wins, with its summed margins to break ties. Pairs are in libsvm's order."""
    classes = round((1 + np.sqrt(1 + 8 * pairs.shape[1])) / 2)
    first, second = (np.eye(classes)[side] for side in np.triu_indices(classes, 1))
    margins = pairs @ (first - second)
    wins = (pairs >= 0) @ first + (pairs < 0) @ second
    return np.asarray(wins + margins / (3 * (np.abs(margins) + 1)))
