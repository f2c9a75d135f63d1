"""Compare each column's distribution in a target with that in a source, weighted or not."""

from dataclasses import dataclass

import numpy as np
from scipy.special import kolmogi

from shiftbound.estimators.evidence import Array

_CUTS_IN_ALL, _FEWEST_CUTS, _MOST_CUTS = 4096, 2, 20
_BLOCK_ROWS, _CORRELATED_ROWS = 1024, 500
_FALSE_ALARMS = 0.005
_PRIOR_RIDGE, _COLUMN_NOISE, _PRIOR_STEPS = 5.0, 0.04, 8


@dataclass(frozen=True)
class Sample:
    """A target's share of rows at or below each cut."""

    below: Array
    rows: int


@dataclass(frozen=True)
class Discrepancy:
    """A Cramér-von Mises distance, summed over columns, and what sampling alone would give."""

    distance: float
    noise: float
    variance: float
    """The noise for one row, which sets the distance's scale."""
    freedom: float

    @property
    def excess(self) -> float:
        return max(self.distance - self.noise, 0)

    @property
    def relative_excess(self) -> float:
        return self.excess / (self.variance + 1e-12)

    def z_score(self, allowance: float = 0.0) -> float:
        """How far the distance is beyond noise and an allowance, in standard deviations.

        The distance is about a scaled chi-squared variable, whose cube root is about normal
        (Wilson and Hilferty 1931).
        """
        spread = 2 / (9 * self.freedom)
        ratio = self.distance / (self.noise + allowance + 1e-12)
        return float((np.cbrt(ratio) - 1 + spread) / np.sqrt(spread))


class Marginals:
    """The source's columns, each cut at its quantiles and just outside its range."""

    def __init__(self, source: Array) -> None:
        self._rows, self.width = source, source.shape[1]
        count = int(np.clip(_CUTS_IN_ALL // self.width, _FEWEST_CUTS, _MOST_CUTS))
        ordered = np.sort(np.ascontiguousarray(source.T)).T
        cuts = ordered[np.linspace(0, len(source) - 1, count + 1).astype(int)]
        # Cuts just under the least value and the median show a column that was zeroed or filled.
        under = np.nextafter(ordered[[0, len(source) // 2]], -np.inf)
        cuts = np.sort(np.vstack([under, cuts]), axis=0)
        ranks = np.array([(source <= row).sum(0, dtype=np.int32) for row in cuts])
        distinct = np.diff(ranks, axis=0, prepend=-1) > 0
        self._column, level = np.nonzero(distinct.T)
        self._cut = cuts[level, self._column]
        self._is_below = self._are_below(source).astype(np.float32)
        self._below = self._is_below.mean(0, dtype=float)
        # A finely cut column counts a little more than one with two values, not ten times more.
        self._weight = np.maximum(distinct.sum(0) - 2, 1)[self._column] ** -0.75
        self.freedom = self._degrees_of_freedom()
        """About how many independent ways the columns can vary in."""

    def sample(self, target: Array) -> Sample:
        blocks = np.split(target, range(_BLOCK_ROWS, len(target), _BLOCK_ROWS))
        counts = sum(self._are_below(block).sum(0, dtype=np.int32) for block in blocks)
        return Sample(np.asarray(counts) / len(target), len(target))

    def discrepancy(self, sample: Sample, weights: Array | None = None) -> Discrepancy:
        """Between the sample and the source, whose rows may have weights that sum to 1."""
        source = self._weighted(weights)
        size = len(self._rows) if weights is None else 1 / (weights @ weights)
        pooled = (size * source + sample.rows * sample.below) / (size + sample.rows)
        variance = float(self._weight @ (pooled * (1 - pooled)).clip(0))
        distance = float(self._weight @ (source - sample.below) ** 2)
        return Discrepancy(
            distance, variance * (1 / size + 1 / sample.rows), variance, self.freedom
        )

    def column_distances(self, sample: Sample, weights: Array | None = None) -> Array:
        """Each column's Kolmogorov-Smirnov distance, taken at the cuts."""
        return self._largest_gaps(self._weighted(weights), sample.below)

    def moved_columns(self, sample: Sample, other: Sample | None = None) -> Array:
        """Which differ from the source, or `other`, beyond noise, allowing for their number."""
        other = other or Sample(self._below, len(self._rows))
        limit = np.sqrt(1 / sample.rows + 1 / other.rows) * kolmogi(_FALSE_ALARMS / self.width)
        return np.asarray(self._largest_gaps(sample.below, other.below) > limit)

    def matched(self, sample: Sample, column: int, weights: Array) -> Array:
        """The weights, changed so that one column is distributed as in the sample, if it can be."""
        of_column = self._column == column
        bins = np.searchsorted(self._cut[of_column], self._rows[:, column])
        wanted = np.diff(sample.below[of_column], prepend=0, append=1)
        present = np.bincount(bins, weights, len(wanted))
        changed = weights * (wanted[bins] / present[bins] + 1e-9)
        return np.asarray(changed / changed.sum())

    def class_effects(self, labels: Array, classes: int) -> Array:
        """For each class and cut, how far its share below the cut is from the whole source's."""
        effects = np.zeros((classes, len(self._cut)))
        for label in np.unique(labels):
            effects[label] = self._is_below[labels == label].mean(0) - self._below
        return effects

    def robust_priors(self, sample: Sample, effects: Array, priors: Array) -> Array:
        """The class priors under which most columns would look as they do in the sample.

        It is a ridge regression of the columns' moves on the classes' effects. Columns that it
        fits badly lose weight, so a few that drifted by themselves do not mislead it.
        """
        move, change = sample.below - self._below, np.zeros(len(priors))
        ridge = np.diag(_PRIOR_RIDGE / (priors + 1e-12))
        for _ in range(_PRIOR_STEPS):
            misfit = np.bincount(self._column, self._weight * (move - change @ effects) ** 2)
            weighted = effects * self._weight / (misfit + _COLUMN_NOISE**2)[self._column]
            found = (priors + np.linalg.solve(weighted @ effects.T + ridge, weighted @ move)).clip(
                0
            )
            change = found / found.sum() - priors
        return np.asarray(priors + change)

    def _are_below(self, rows: Array) -> Array:
        return np.asarray(rows.take(self._column, axis=1) <= self._cut)

    def _largest_gaps(self, first: Array, second: Array) -> Array:
        gaps = np.zeros(self.width)
        np.maximum.at(gaps, self._column, np.abs(first - second))
        return gaps

    def _weighted(self, weights: Array | None) -> Array:
        if weights is None:
            return np.asarray(self._below)
        return np.asarray(weights.astype(np.float32) @ self._is_below, float)

    def _degrees_of_freedom(self) -> float:
        """trace(C)^2 / trace(C^2) for the cuts' covariance C, from products of different rows."""
        rows = (self._is_below[:_CORRELATED_ROWS] - self._below) * np.sqrt(self._weight)
        rows = rows.astype(np.float32)
        products = rows @ rows.T
        between = products[np.triu_indices(len(rows), 1)]
        return max(float(products.diagonal().mean() ** 2 / (np.mean(between**2) + 1e-12)), 1.0)
