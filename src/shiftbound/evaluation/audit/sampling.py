"""Which rows to ask for, and what must be written down about each draw."""

from dataclasses import dataclass

import numpy as np

from shiftbound.bounds.betting import Array, Draws, expected_margin

_FLOORS = (0.02, 0.04, 0.07, 0.11, 0.16, 0.23, 0.32, 0.45, 1.0)
# Measured: bounds come closer than the plan says, since a value once ruled out stays so.
_EXTRA_BOLDNESS, _MARGIN_RATIO = 1.12, 0.85
_LEAST_WEIGHT = 1e-3  # rows that the metric ignores still need a chance, for the other metrics


@dataclass(frozen=True)
class Design:
    """A way to draw rows, and what one draw is then expected to tell of the loss.

    Attributes
    ----------
    scores
        A row's chance is proportional to its score.
    variance, rise, fall
        Of one draw's estimate of the loss: its variance, and how far it can lie above and below
        the forecast.
    """

    scores: Array
    variance: float
    rise: float
    fall: float

    def margins(self, labels: Array, horizon: Array | float, rows: int, delta: float) -> Array:
        """How far below and above the estimate the bounds should lie after so many labels."""
        bold = boldness(labels, horizon, delta)
        margins = [
            expected_margin(labels, bold, self.variance, reach, delta)
            for reach in (self.fall, self.rise)
        ]
        return np.asarray(_MARGIN_RATIO * np.sqrt(1 - labels / rows) * np.array(margins))


def boldness(draw: Array, horizon: Array | float, delta: float) -> Array:
    """The bets that make the interval tightest at `horizon` labels, and that fade after it."""
    return np.asarray(_EXTRA_BOLDNESS * np.sqrt(2 * np.log(2 / delta) / np.maximum(draw, horizon)))


def designs(risk: Array, influence: Array) -> list[Design]:
    """Candidates for rows with these risks, where a mistake moves the loss by `influence`.

    Scores of `influence * sqrt(risk * (1 - risk))` give the least variance. But a surprise in a
    row with a tiny score would ruin all but the smallest bets, so each candidate adds a floor.
    """
    influence = np.maximum(influence, _LEAST_WEIGHT * influence.max() or 1)
    spread, surprise = np.maximum(risk * (1 - risk), 1e-6), np.maximum(risk, 1 - risk)
    found = []
    for floor in _FLOORS:
        scores = influence * np.maximum(np.sqrt(spread), floor * surprise)
        leverage = influence * scores.sum() / scores
        found.append(
            Design(
                scores,
                variance=float(influence * spread @ leverage),
                rise=float(np.max((1 - risk) * leverage)),
                fall=float(np.max(risk * leverage)),
            )
        )
    return found


def draw_order(scores: Array, count: int, generator: np.random.Generator) -> Array:
    """Successive draws without replacement, each with chances proportional to the scores left.

    That is the order in which independent exponential clocks with those rates ring.
    """
    clocks = generator.exponential(size=len(scores)) / scores
    first = np.argpartition(clocks, count - 1)[:count]
    return np.asarray(first[np.argsort(clocks[first])])


def describe_draws(
    order: Array, scores: Array, risk: Array, groups: Array, expected: Array, bold: Array
) -> Draws:
    """The record of drawing the rows `order` from those that the other arrays describe.

    Each total or maximum is over the rows left before a draw, so it does not depend on that draw.
    """

    def over_rows_left(reduce: np.ufunc, values: Array) -> Array:
        by_group = (groups == np.arange(len(expected))[:, None]) * values
        drawn = by_group[:, order[::-1]]
        by_group[:, order] = 0
        never_drawn = reduce.reduce(by_group, axis=1, keepdims=True)
        return np.asarray(reduce(never_drawn, reduce.accumulate(drawn, axis=1)[:, ::-1]).T)

    total = over_rows_left(np.add, scores).sum(1, keepdims=True)
    return Draws(
        group=groups[order],
        probability=scores[order] / total[:, 0],
        forecast=risk[order],
        forecast_total=over_rows_left(np.add, risk),
        largest_rise=total * over_rows_left(np.maximum, (1 - risk) / scores),
        largest_fall=total * over_rows_left(np.maximum, risk / scores),
        variance=total * over_rows_left(np.add, risk * (1 - risk) / scores),
        expected=np.tile(expected, (len(order), 1)),
        boldness=bold,
    )
