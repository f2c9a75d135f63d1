"""From a goal to a design, the size of the bets, and a forecast of the labels still needed."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from shiftbound._support.errors import InputError
from shiftbound.bounds.betting import Array
from shiftbound.evaluation.audit.beliefs import Belief
from shiftbound.evaluation.audit.ledger import Ledger, Metric, kind_of
from shiftbound.evaluation.audit.sampling import Design, designs

_DEFAULT_BUDGET, _BUDGET_FOR_LIMIT = 200, 150
_DEFAULT_CLASS_WIDTH = 0.2  # a rare class needs far more labels than the default to say anything


@dataclass(frozen=True)
class Goal:
    """What the labels are for. See `Audit`."""

    metric: Metric = "error"
    limit: float | None = None
    width: float | None = None
    budget: int | None = None

    def __post_init__(self) -> None:
        if self.metric not in get_args(Metric):
            choices = ", ".join(get_args(Metric))
            raise InputError(f"metric: unknown '{self.metric}'. Choose from: {choices}.")
        for name, value in (("limit", self.limit), ("width", self.width)):
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"{name}: got {value}. Give a share from 0 to 1, such as 0.1.")
        if self.budget is not None and self.budget < 1:
            raise InputError(f"budget: got {self.budget}. It is a number of labels, 1 or more.")


class Plan:
    """For the rows at the positions `left`, which have not been drawn."""

    def __init__(self, goal: Goal, ledger: Ledger, belief: Belief, left: Array) -> None:
        self._goal, self._ledger = goal, ledger
        self._loss = float(np.nan_to_num(belief.loss(ledger, goal.metric), nan=1))
        # Scaled to the whole target, since `Design.margins` allows for the rows already drawn.
        influence = belief.influence(ledger, goal.metric)[left] * ledger.target_rows / len(left)
        self._designs = designs(belief.risk[left], influence)
        self._counts = np.unique(np.geomspace(1, ledger.target_rows, 400).round())
        self.horizon = self._horizon()

    def design(self, labels: float) -> Design:
        """The one whose interval should be narrowest at so many labels, or at the horizon."""
        at = np.array(min(max(labels, self.horizon), self._ledger.target_rows - 0.5))
        return min(self._designs, key=lambda design: self._margins(design, at).sum())

    def labels_for(self, sides: Array, distance: float, margins_now: Array) -> int:
        """How many labels in all until the chosen sides' margins sum to `distance` at most.

        Today's departure from the plan, by luck or by skipped rows, fades as labels are added.
        """
        now = max(int(self._ledger.known.sum()), 1)
        counts, room = self._counts[self._counts >= now], np.array([self._loss, 1 - self._loss])
        planned = np.minimum(self._margins(self.design(now), np.array(now)), room)
        departure = (margins_now - planned) @ sides * now / counts
        ahead = np.min([sides @ self._margins(design, counts) for design in self._designs], axis=0)
        return int(counts[ahead + departure <= distance].min(initial=counts[-1]))

    def _margins(self, design: Design, labels: Array, horizon: Array | None = None) -> Array:
        tightest_at = self.horizon if horizon is None else horizon
        return design.margins(labels, tightest_at, self._ledger.target_rows, self._ledger.delta)

    def _horizon(self) -> float:
        """The number of labels at which the interval should be tightest."""
        goal, ledger = self._goal, self._ledger
        wanted: float = _DEFAULT_BUDGET if goal.limit is None else _BUDGET_FOR_LIMIT
        if goal.width is not None:
            wanted = self._labels_for_width(goal.width)
        elif kind_of(goal.metric) == "class":
            wanted = max(wanted, self._labels_for_width(_DEFAULT_CLASS_WIDTH))
        # Past half of the rows, simply counting does more than betting.
        return min(goal.budget or wanted, ledger.target_rows / 2)

    def _labels_for_width(self, width: float) -> float:
        counts = self._counts
        widths = [self._margins(design, counts, horizon=counts).sum(0) for design in self._designs]
        return float(counts[np.min(widths, axis=0) <= width][0])
