"""An interval for a metric of a finite set of rows that holds at every look (see docs/audit.md).

Rows are drawn one by one without replacement, with any known probabilities, and each turns out to
be a mistake or not. For every value that the metric might have, we bet that it is wrong. Against
the true value the game is fair, so the wealth seldom grows much. Where it does, that value is
ruled out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_LARGEST_STAKE = 0.9  # the share of the wealth that one draw can lose
# The values of the loss that are tested. They lie closer near 0 and 1, where intervals are narrow.
_LEVELS = np.sin(np.linspace(0, np.pi / 2, 2001)) ** 2


@dataclass(frozen=True)
class Loss:
    """A ratio of counts of mistakes, which grows with each count.

    Rows fall into groups. With `M[g]` mistakes in group `g`, the loss is
    `(above @ M) / (base + below @ M)`. The error, and one minus precision, recall or F1, have
    this form.

    Attributes
    ----------
    sizes
        The number of rows in each group.
    above, below, base
        The coefficients, with `above >= below` and `above >= 0`.
    """

    sizes: Array
    above: Array
    below: Array
    base: float

    def of(self, mistakes: Array, undefined: float = np.nan) -> Array:
        """The loss for counts along the last axis, or `undefined` where it is 0 / 0."""
        whole = np.asarray(self.base + mistakes @ self.below, float)
        blank = np.full(whole.shape, undefined, float)
        return np.asarray(np.divide(mistakes @ self.above, whole, out=blank, where=whole > 0))

    def weights(self, level: Array | float) -> Array:
        """The loss is at most `level` just when `M @ weights` is at most `level * base`."""
        return np.asarray(self.above - np.multiply.outer(level, self.below)).T


@dataclass(frozen=True)
class Draws:
    """What was fixed before each draw, and the row that came. Draws lie along the first axis.

    Attributes
    ----------
    group, probability, forecast
        Of the row that came: its group, its chance of being drawn, and its forecast in [0, 1].
    forecast_total
        By group, the sum of the forecasts of the rows not yet drawn.
    largest_rise, largest_fall
        By group, the maxima over those rows of `(1 - forecast) / probability` and
        `forecast / probability`.
    variance, expected, boldness
        By group, guesses of the variance of one draw's estimate and of the number of mistakes; and
        the bet on one standard deviation of that estimate. These three size the bets: they affect
        the width, never the coverage.
    """

    group: Array
    probability: Array
    forecast: Array
    forecast_total: Array
    largest_rise: Array
    largest_fall: Array
    variance: Array
    expected: Array
    boldness: Array

    def __len__(self) -> int:
        return len(self.group)

    def __getitem__(self, draws: slice) -> Draws:
        return Draws(*(getattr(self, field.name)[draws] for field in fields(self)))

    def __add__(self, later: Draws) -> Draws:
        names = [field.name for field in fields(self)]
        return Draws(*(np.concatenate([getattr(self, n), getattr(later, n)]) for n in names))


def confidence_sequence(
    draws: Draws,
    outcomes: Array,
    loss: Loss,
    delta: float,
    upper_share: Callable[[Array], Array] | None = None,
    extra_levels: Sequence[float] = (),
) -> tuple[Array, Array]:
    """Bounds on the loss of all rows after 0, 1, 2, ... draws.

    With probability at least `1 - delta` they all hold at once. After drawing row `i` with chance
    `q`, the number of mistakes is estimated without bias by::

        Z = mistakes found before + forecasts of the rows left + (outcome - forecast[i]) / q

    The wealth that bets against a count `K` is multiplied by `1 + bet * (K - Z)`, or by
    `1 + bet * (Z - K)`. By Ville's inequality it reaches `1 / alpha` with probability at most
    `alpha` if `K` is true.

    Parameters
    ----------
    draws
        The record of the draws, in their order.
    outcomes
        For each draw, 1 for a mistake, 0 for none, or NaN. Each bound takes a NaN at its worst, so
        the guarantee holds whichever outcomes are missing, and why.
    loss
        What to bound.
    delta
        The chance of failure.
    upper_share
        For each value of the loss, the share of `delta` that is spent on showing that the loss is
        below it; the rest goes to the other side. It must be fixed before the first draw. By
        default, a half.
    extra_levels
        Values at which a bound should be able to stop, besides a grid of 2,001. Fixed likewise.

    Returns
    -------
    lower, upper
        One more entry than there are draws. If they cross, the chance `delta` has come up.

    Examples
    --------
    Thirty uniform draws from 1,000 rows, with no forecast, find no mistake:

    >>> left, zero = 1000.0 - np.arange(30)[:, None], np.zeros((30, 1))
    >>> draws = Draws(
    ...     group=np.zeros(30, int), probability=1 / left[:, 0], forecast=zero[:, 0],
    ...     forecast_total=zero, largest_rise=left, largest_fall=zero,
    ...     variance=0.09 * left**2, expected=zero + 100, boldness=np.full(30, 0.5),
    ... )
    >>> error = Loss(np.array([1000]), above=np.ones(1), below=np.zeros(1), base=1000)
    >>> lower, upper = confidence_sequence(draws, np.zeros(30), error, delta=0.05)
    >>> print(f"{lower[-1]:.2f} to {upper[-1]:.2f}")
    0.00 to 0.13

    References
    ----------
    Waudby-Smith and Ramdas (2024). Estimating means of bounded random variables by betting.

    Shekhar, Xu, Lipton, Liang and Ramdas (2023). Risk-limiting financial audits via weighted
    sampling without replacement.
    """
    in_group = np.eye(len(loss.sizes))[draws.group]

    def running_count(values: Array) -> Array:
        return np.cumsum(np.vstack([0 * loss.sizes, in_group * values[:, None]]), axis=0)

    fewest, most = np.nan_to_num(outcomes, nan=0), np.nan_to_num(outcomes, nan=1)
    found_fewest, found_most = running_count(fewest), running_count(most)
    undrawn = loss.sizes - running_count(np.ones(len(draws)))
    lower, upper = loss.of(found_fewest, undefined=0), loss.of(found_most + undrawn, undefined=1)

    # A cell is the range between two levels. It falls when either of its log wealths reaches 0.
    levels = np.union1d(_LEVELS, np.clip(extra_levels, 0, 1))
    bottoms, tops = levels[:-1], levels[1:]
    share = np.full(len(tops), 0.5) if upper_share is None else upper_share(bottoms)
    wealth = np.log(delta * np.array([share, 1 - share]))
    start = 0
    while start < len(draws):  # in parts, so that fallen cells cost no more time
        part = slice(start, min(len(draws), start + int(np.clip(start / 8, 20, 1000))))
        gains = [
            _log_gains(draws[part], most[part], found_most[part], loss, bottoms, sign=1),
            _log_gains(draws[part], fewest[part], found_fewest[part], loss, tops, sign=-1),
        ]
        paths = wealth[:, None] + np.cumsum(gains, axis=1)
        standing = np.logical_and.accumulate((paths < 0).all(0))
        after = slice(part.start + 1, part.stop + 1)
        lower[after] = np.maximum(lower[after], np.where(standing, bottoms, 1).min(1, initial=1))
        upper[after] = np.minimum(upper[after], np.where(standing, tops, 0).max(1, initial=0))
        kept = standing[-1]
        bottoms, tops, wealth, start = bottoms[kept], tops[kept], paths[:, -1, kept], part.stop
    return lower, upper


def _log_gains(
    draws: Draws, outcomes: Array, found: Array, loss: Loss, levels: Array, sign: int
) -> Array:
    """Draws x levels, for bets that the loss is below (`sign` 1) or above (-1) each level.

    A gain is monotone in `outcomes` and in `found`, which is what lets unknown ones be filled in.
    So the bet may depend on `found` only through the cap on the stake.
    """
    weights, claimed = loss.weights(levels), levels * loss.base
    gap = sign * (claimed - (found + draws.forecast_total) @ weights)
    surprise = sign * (outcomes - draws.forecast) / draws.probability
    reach = draws.largest_rise if sign > 0 else draws.largest_fall
    worst_loss = (reach.T[:, :, None] * weights[:, None]).max(0) - gap
    # The variance was guessed at the expected rate of mistakes. Rescale it to each claimed rate.
    capacity = np.maximum(loss.sizes @ weights, 1e-12)
    rate, guess = (
        np.clip(total / capacity, 1e-9, 1 - 1e-9) for total in (claimed, draws.expected @ weights)
    )
    variance = (draws.variance @ weights**2) * (rate * (1 - rate)) / (guess * (1 - guess))
    wanted = draws.boldness[:, None] / np.sqrt(variance + 1e-12)
    bet = 1 / np.maximum(1 / wanted, worst_loss / _LARGEST_STAKE)
    return np.asarray(np.log1p(bet * (gap - surprise[:, None] * weights[draws.group])))


def expected_margin(
    labels: Array, boldness: Array, variance: float, reach: float, delta: float
) -> Array:
    """About how far a bound lies from the truth after so many labels from a large population.

    That is `ln(2 / delta) / (labels * bet) + bet * variance / 2`: the distance at which the
    expected log wealth just rules a value out. It is for planning, and no guarantee.

    Parameters
    ----------
    labels, boldness
        The number of draws, and the bet on one standard deviation.
    variance, reach
        Of one draw's estimate: its variance, and the farthest that it can go against the bet.
    delta
        The chance of failure, of both sides together.

    Examples
    --------
    >>> print(expected_margin(np.array(200), np.array(0.2), 0.16, 1.0, 0.05).round(3))
    0.077
    """
    bet = np.minimum(boldness / np.sqrt(variance), _LARGEST_STAKE / reach)
    return np.asarray(np.log(2 / delta) / (labels * bet) + bet * variance / 2)
