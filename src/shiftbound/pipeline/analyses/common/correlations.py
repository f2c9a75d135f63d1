"""Correlations and means with bootstrap intervals over clusters of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
TIE_DECIMALS = 12
"""Errors that are equal but for floating-point rounding share a rank."""
_Array = NDArray[Any]


def correlate(first: _Array, second: _Array, clusters: _Array) -> dict[str, Any]:
    """Spearman and Pearson, with 95% percentile intervals from resampling whole clusters."""
    count, weights = _resamples(clusters)
    estimates = {
        "spearman": _pearson(_ranks(first, weights), _ranks(second, weights), weights),
        "pearson": _pearson(first, second, weights),
    }
    result: dict[str, Any] = {"rows": len(first), "pairs": count}
    for name, (whole, *resampled) in estimates.items():
        usable = count >= 3 and np.isfinite(whole)
        low, high = np.nanpercentile(resampled, [2.5, 97.5]) if usable else (np.nan, np.nan)
        result |= {name: whole if usable else np.nan, f"{name}_low": low, f"{name}_high": high}
    reason = "fewer than 3 pairs" if count < 3 else "one of the two is constant"
    return result | {"note": f"undefined: {reason}" if np.isnan(result["pearson"]) else ""}


def mean_interval(values: _Array, clusters: _Array) -> tuple[float, float]:
    """The same interval for a mean. Fewer than 3 clusters give none."""
    if len(np.unique(clusters)) < 3:
        return np.nan, np.nan
    weights = _resamples(clusters)[1][1:]
    low, high = np.percentile(weights @ values / weights.sum(1), [2.5, 97.5])
    return low, high


def _resamples(clusters: _Array) -> tuple[int, _Array]:
    """The number of clusters, and how often each row occurs in the sample and in each resample."""
    distinct, cluster_of = np.unique(clusters, return_inverse=True)
    count = len(distinct)
    times_drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return count, np.vstack([np.ones(count), times_drawn])[:, cluster_of]


def _ranks(values: _Array, weights: _Array) -> _Array:
    """Mid-ranks in each resample, where a row occurs as often as its weight says."""
    distinct, level = np.unique(values.round(TIE_DECIMALS), return_inverse=True)
    counts = np.stack([np.bincount(level, row, len(distinct)) for row in weights])
    return np.asarray((counts.cumsum(1) - counts / 2)[:, level])


def _pearson(first: _Array, second: _Array, weights: _Array) -> _Array:
    shares = weights / weights.sum(1, keepdims=True)
    x, y = (values - (shares * values).sum(1, keepdims=True) for values in (first, second))
    spreads = [(shares * values**2).sum(1) for values in (x, y)]
    varying = np.minimum(*spreads) > 1e-24
    return np.asarray(
        (shares * x * y).sum(1) / np.sqrt(np.where(varying, spreads[0] * spreads[1], np.nan))
    )
