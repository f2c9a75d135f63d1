"""Whether an audit has reached its goal."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from shiftbound.evaluation.audit.beliefs import Belief
from shiftbound.evaluation.audit.ledger import ROUNDING, Ledger, metric_name
from shiftbound.evaluation.audit.planning import Goal, Plan

_LEAST_MORE = 5


@dataclass(frozen=True)
class Verdict:
    """The answer of `Audit.gate`. It is true only for a pass.

    Attributes
    ----------
    outcome
        `"pass"`, `"fail"` or `"undecided"`.
    more_labels
        When undecided, a rough forecast of how many more labels a decision takes; else 0.
    reason
        The same in a sentence.
    """

    outcome: Literal["pass", "fail", "undecided"]
    more_labels: int
    reason: str

    def __bool__(self) -> bool:
        return self.outcome == "pass"

    def __str__(self) -> str:
        return f"{self.outcome.capitalize()}: {self.reason}"


def judge(
    goal: Goal, ledger: Ledger, belief: Belief, loss: float, bounds: tuple[float, float]
) -> Verdict:
    """`loss` and its `bounds` are the error, or one minus the goal's metric."""
    (lower, upper), name = bounds, metric_name(goal.metric)
    keeps, breaks = ("at most", "above") if goal.metric == "error" else ("at least", "below")
    proved, unmet = [], []  # the latter: which margins must shrink, and to what sum
    if goal.limit is not None:
        limit = ledger.dividing_loss(goal.metric, goal.limit)
        if lower >= limit:
            return Verdict("fail", 0, f"the {name} is {breaks} {goal.limit:.1%}.")
        proved.append(f"the {name} is {keeps} {goal.limit:.1%}")
        if upper > limit:
            unmet.append(((0, 1) if loss < limit else (1, 0), abs(limit - loss)))
    if goal.width is not None:
        proved.append(f"the interval of the {name} is at most {goal.width:.1%} wide")
        if upper - lower > goal.width + ROUNDING:
            unmet.append(((1, 1), goal.width))
    if not unmet:
        return Verdict("pass", 0, f"{' and '.join(proved)}.")

    labelled = int(ledger.known.sum())
    unlabelled = np.delete(np.arange(ledger.target_rows), ledger.rows[ledger.known])
    if not len(unlabelled):
        return Verdict("undecided", 0, f"the {name} is undefined, since no row has that class.")
    plan, margins = Plan(goal, ledger, belief, unlabelled), np.array([loss - lower, upper - loss])
    needed = max(plan.labels_for(np.array(sides), distance, margins) for sides, distance in unmet)
    more = min(int(float(f"{max(needed - labelled, _LEAST_MORE):.2g}")), len(unlabelled))
    return Verdict("undecided", more, f"about {more:,} more labels are needed.")
