"""The record of an audit's draws and labels, from which alone its intervals follow."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from shiftbound.bounds.betting import Array, Draws, Loss, confidence_sequence
from shiftbound.data.classes import BLANK
from shiftbound.evaluation.audit.prior import Prior

Metric = Literal["error", "accuracy", "precision", "recall", "f1"]
Kind = Literal["error", "class"]
"""What counts as a mistake: any wrong decision, or a false positive or negative of one class."""

ROUNDING = 1e-12  # so that 1 - 0.7 is at most 0.3
_SHARE_FOR_LIMIT = 0.97
_SHARE_BY_PRIOR = (0.4, 0.85)  # more for the upper bound, which is what most users wait for


def kind_of(metric: Metric) -> Kind:
    return "error" if metric in ("error", "accuracy") else "class"


def metric_name(metric: str) -> str:
    return "F1" if metric == "f1" else metric


def as_loss(metric: Metric, value: float) -> float:
    """A metric's value on the scale where lower is better. It is its own inverse."""
    return value if metric == "error" else 1 - value


def as_interval(metric: Metric, bounds: tuple[float, float]) -> tuple[float, float]:
    """From bounds on the loss."""
    return bounds if metric == "error" else (1 - bounds[1], 1 - bounds[0])


@dataclass
class Ledger:
    """Rows in the order in which they were drawn. Classes are indices.

    Attributes
    ----------
    target_rows, predicted_positives
        How many rows the target has, and how many of them the model puts in class `positive`.
    first_limit
        The metric and limit that the audit began with, if any. Delta is spent with them in mind.
    batches
        How many rows were drawn at each request.
    rows, decisions, labels
        For each draw: the row's position, the model's decision, and the label or `BLANK`.
    draws
        For each kind of mistake, what was fixed before each draw.
    """

    delta: float
    prior: Prior
    target_rows: int
    positive: int | None
    predicted_positives: int
    first_limit: tuple[Metric, float] | None
    batches: list[int] = field(default_factory=list)
    rows: Array = field(default_factory=lambda: np.zeros(0, int))
    decisions: Array = field(default_factory=lambda: np.zeros(0, int))
    labels: Array = field(default_factory=lambda: np.zeros(0, int))
    draws: dict[Kind, Draws] = field(default_factory=dict)

    @property
    def known(self) -> Array:
        return np.asarray(self.labels != BLANK)

    @property
    def answered(self) -> int:
        """The number of draws up to the last that has a label."""
        return int(np.flatnonzero(self.known).max(initial=-1)) + 1

    def add(self, rows: Array, decisions: Array, draws: dict[Kind, Draws]) -> None:
        self.batches.append(len(rows))
        self.rows, self.decisions = np.r_[self.rows, rows], np.r_[self.decisions, decisions]
        self.labels = np.r_[self.labels, np.full(len(rows), BLANK)]
        self.draws = {k: self.draws[k] + new if self.draws else new for k, new in draws.items()}

    def by_batch(self) -> list[Array]:
        return np.split(self.rows, np.cumsum(self.batches, dtype=int))[:-1]

    def outcomes(self, kind: Kind) -> Array:
        """For each draw: 1 for a mistake, 0 for none, NaN without a label."""
        if kind == "error":
            return np.where(self.known, self.labels != self.decisions, np.nan)
        confused = (self.labels == self.positive) != (self.decisions == self.positive)
        return np.where(self.known, confused, np.nan)

    def loss(self, metric: Metric) -> Loss:
        """The error, or one minus the metric, of all mistakes or of a class's (FN, FP)."""
        rows, predicted = self.target_rows, self.predicted_positives
        if kind_of(metric) == "error":
            return Loss(np.array([rows]), np.ones(1), np.zeros(1), rows)
        above, below, base = {
            "precision": ((0, 1), (0, 0), predicted),  # FP / P
            "recall": ((1, 0), (1, -1), predicted),  # FN / (P + FN - FP)
            "f1": ((1, 1), (1, -1), 2 * predicted),  # (FN + FP) / (2 P + FN - FP)
        }[metric]
        return Loss(np.array([rows - predicted, predicted]), np.array(above), np.array(below), base)

    def certain(self, metric: Metric) -> tuple[float, float]:
        """The least and the greatest loss that the labels leave possible."""
        loss, groups = self.loss(metric), self.groups(kind_of(metric), self.decisions)
        right, wrong = (
            np.bincount(groups, self.outcomes(kind_of(metric)) == outcome, len(loss.sizes))
            for outcome in (0, 1)
        )
        return float(loss.of(wrong, undefined=0)), float(loss.of(loss.sizes - right, undefined=1))

    def groups(self, kind: Kind, decisions: Array) -> Array:
        return np.asarray((decisions == self.positive) & (kind == "class"), int)

    def path(self, metric: Metric) -> Array:
        """Rows of (lower, upper): the proved bounds on the loss after 0, 1, 2, ... draws.

        It ends with the last draw that has a label, so handing out rows changes nothing.
        """
        if not (used := slice(self.answered)).stop:
            return np.array([self.certain(metric)])
        kind, spending = kind_of(metric), self._spending(metric)
        lower, upper = confidence_sequence(
            self.draws[kind][used],
            self.outcomes(kind)[used],
            self.loss(metric),
            self.delta,
            *spending,
        )
        if kind == "error":
            rows = self.target_rows  # a whole number of them are wrong
            lower, upper = np.ceil(lower * rows - 1e-6) / rows, np.floor(upper * rows + 1e-6) / rows
        return np.column_stack([lower, upper])

    def widened(
        self, metric: Metric, bounds: Array, guess: float, standard_error: float
    ) -> tuple[float, float]:
        """Bounds on the loss, made to hold the guess with one standard error to spare.

        Widening is always safe. It keeps a run of bad luck from leaving a sliver, or nothing.
        """
        ends = (
            np.fmin(bounds[0], guess - standard_error),
            np.fmax(bounds[1], guess + standard_error),
        )
        lower, upper = np.clip(ends, *self.certain(metric))
        return float(lower), float(upper)

    def dividing_loss(self, metric: Metric, limit: float) -> float:
        """A loss that lies between all that keep the limit and all that break it."""
        loss = as_loss(metric, limit) + ROUNDING
        if kind_of(metric) == "class":
            return loss
        return (math.floor(loss * self.target_rows) + 0.5) / self.target_rows

    def _spending(self, metric: Metric) -> tuple[Callable[[Array], Array] | None, list[float]]:
        """Delta goes to the side on which each level will probably have to be ruled out."""
        if self.first_limit:
            limited, limit = self.first_limit
            if limited == metric or kind_of(limited) == kind_of(metric) == "error":
                # A pass rules out the levels above the limit, and a fail those below it.
                divide, most = self.dividing_loss(limited, limit), _SHARE_FOR_LIMIT
                return lambda levels: np.where(levels >= divide, most, 1 - most), [divide]
        if kind_of(metric) == "class":
            return None, []
        chance_below = self.prior.chance_below
        return lambda levels: np.interp(chance_below(levels), (0, 1), _SHARE_BY_PRIOR), []
