"""A target of which only a part has gone wrong, such as one broken week in eight.

Over the whole target, a small part hardly moves any column, and weights on the few source rows
that lie near it can pass for an explanation. So such a part is found, and assessed by itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import kolmogi, xlogy

from shiftbound.estimators.evidence import Array, Evidence, remembered
from shiftbound.estimators.explanation import (
    compared_source_rows,
    explain,
    feature_comparison,
    misfit,
    moved_columns,
)
from shiftbound.estimators.familiarity import (
    distances_to_source,
    distances_within_source,
    sampled_distances,
)
from shiftbound.estimators.posterior import posterior
from shiftbound.estimators.priors import class_priors

_DENSITY_RATIO = 4
"""In a crowded range, at least three quarters of the target's rows are more than were due."""
_CROWDED_Z, _UNLIKE_Z = 5.0, 3.0
_MOST_PARTS, _CANDIDATES = 3, 4
_FEWEST_ROWS, _LEAST_SHARE, _FEWEST_LIKE_ROWS = 10, 0.01, 5
_MOST_PRIOR_MOVE = 0.1
_FALSE_ALARMS, _SPILL = 0.01, 0.2
"""Beyond noise, the other rows may have moved by `_SPILL` times the part's share."""


@dataclass(frozen=True, eq=False)
class Part:
    rows: Array
    """Positions in the target."""
    share: float
    evidence: Evidence


@remembered
def stray_parts(evidence: Evidence) -> tuple[Part, ...]:
    """The stray parts of the target and then the rest of it, or nothing if it is of one piece."""
    total = len(evidence.on_target.decisions)
    found: list[Part] = []
    rest, rows = evidence, np.arange(total)
    while len(found) < _MOST_PARTS and (is_stray := _strays(rest)) is not None:
        found.append(Part(rows[is_stray], int(is_stray.sum()) / total, rest.of_rows(is_stray)))
        rest, rows = rest.of_rows(~is_stray), rows[~is_stray]
    # Each part is taken to have about the source's class priors. That holds for a fault that hits
    # rows at random, but not for the far end of a drift, which tends to be of one class.
    if found and (_is_calm(rest) or all(_differs_in_one(part.evidence, rest) for part in found)):
        return (*found, Part(rows, len(rows) / total, rest))
    return ()


def crowded_range(source: Array, target: Array) -> tuple[float, float] | None:
    """The range of values I that maximises T(I) - 4 S(I), for the shares T and S of each side.

    None unless that excess is beyond chance, and the values outside it lie as the source's do.

    Examples
    --------
    >>> source = np.arange(1000.0)
    >>> crowded_range(source, np.where(source % 10 == 0, -1, source))
    (-1.0, -1.0)
    >>> crowded_range(source, source + 500) is None
    True
    """
    values, places = np.unique(np.concatenate([source, target]), return_inverse=True)
    counts = np.array(
        [np.bincount(side, minlength=len(values)) for side in np.split(places, [len(source)])]
    )
    excess = np.append(0, np.cumsum([-_DENSITY_RATIO / len(source), 1 / len(target)] @ counts))
    stop = int(np.argmax(excess - np.minimum.accumulate(excess)))
    start = int(np.argmin(excess[: stop + 1]))
    inside, sizes = counts[:, start:stop].sum(1), counts.sum(1)
    outside = sizes - inside
    if inside[1] < max(_FEWEST_ROWS, _LEAST_SHARE * len(target)) or outside.min() < _FEWEST_ROWS:
        return None
    deviance = 2 * xlogy(inside, inside / (inside.sum() * sizes / sizes.sum())).sum()
    counts[:, start:stop] = 0
    moved = np.abs(np.diff(counts.cumsum(1) / outside[:, None], axis=0)).max()
    allowed = kolmogi(_FALSE_ALARMS) * np.sqrt((1 / outside).sum()) + _SPILL * inside[1] / sizes[1]
    if deviance < _CROWDED_Z**2 or moved > allowed:
        return None
    return float(values[start]), float(values[stop - 1])


def _strays(evidence: Evidence) -> Array | None:
    """Rows that crowd into one range, and are not just more of the source's rows there.

    Those may be too few to tell. But rows that are ordinary in every other column are no segment.
    """
    for source, target, (low, high) in _crowded_columns(evidence):
        is_crowded = (low <= target) & (target <= high)
        is_like = np.zeros(compared_source_rows(evidence.shift.source), bool)
        is_like[: len(source)] = ((low <= source) & (source <= high))[: len(is_like)]
        part = evidence.of_rows(is_crowded)
        if is_like.sum() < _FEWEST_LIKE_ROWS or moved_columns(part).sum() == 1:
            return np.asarray(is_crowded)
        # A class that has become common may crowd a range that it shared with others.
        tried = (1.0 * is_like, is_like * explain(evidence).label_weights)
        if all(misfit(part, weights / weights.sum()) > _UNLIKE_Z for weights in tried):
            return np.asarray(is_crowded)
    return None


def _is_calm(rest: Evidence) -> bool:
    source = rest.shift.source
    moves = posterior(rest).mean(0) - class_priors(source.labels, source.classes)
    return bool(np.abs(moves).max() < _MOST_PRIOR_MOVE and explain(rest).drift < 0.5)


def _differs_in_one(part: Evidence, rest: Evidence) -> bool:
    ours, theirs = feature_comparison(part), feature_comparison(rest)
    assert ours and theirs
    return bool(ours.source.moved_columns(ours.target, theirs.target).sum() == 1)


def _crowded_columns(evidence: Evidence) -> Iterator[tuple[Array, Array, tuple[float, float]]]:
    """Among the most moved columns, and each row's distance to the nearest source row."""
    source, target = evidence.shift.source, evidence.shift.target_features
    if (features := feature_comparison(evidence)) is None:
        return
    assert source.features is not None and target is not None
    moves = features.source.column_distances(features.target)
    for column in np.argsort(-moves, kind="stable")[:_CANDIDATES]:
        if found := crowded_range(source.features[:, column], target[:, column]):
            yield source.features[:, column], target[:, column], found
    usual = distances_within_source(source)
    found = crowded_range(usual, sampled_distances(evidence.shift))
    # Rows that are unusually near are copies of the source's, which is no fault.
    if found and found[0] > np.median(usual):
        yield usual, distances_to_source(target, source), (found[0], np.inf)
