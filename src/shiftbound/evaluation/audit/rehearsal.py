"""Audits played out on a target whose labels are known, beside uniform sampling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shiftbound.bounds.betting import Array
from shiftbound.bounds.binomial import binomial_lower, binomial_upper
from shiftbound.evaluation.audit.audit import Audit


class Score(NamedTuple):
    """How well some labels told the error: for one run, or in expectation."""

    absolute_error: float
    width: float
    covered: float


def play(audit: Audit, labels: Array, budget: int, batch: int) -> Audit:
    """Answer from `labels`, which are class indices, until the audit has `budget` of them."""
    while rows := audit.next(min(batch, budget - audit.labelled)):
        audit.record({row: audit.classes[labels[row]] for row in rows})
    return audit


def audit_scores(
    audit: Audit, labels: Array, error: float, budgets: Sequence[int], batch: int
) -> list[Score]:
    """At each of the rising `budgets`. `covered` asks whether every look so far held `error`."""
    scores = []
    for budget in budgets:
        lower, upper = play(audit, labels, budget, batch).interval
        # These bounds only tighten, and lie within those shown. So they answer for every look.
        least, most = audit.ledger.path("error")[-1]
        scores.append(Score(abs(audit.error - error), upper - lower, float(least <= error <= most)))
    return scores


def uniform_score(mistakes: int, rows: int, budget: int, delta: float) -> Score:
    """The exact expectation for a uniform sample's mean and its Clopper-Pearson interval.

    That interval is valid for one look only.
    """
    from scipy.stats import hypergeom

    found, error = np.arange(budget + 1), mistakes / rows
    chance = hypergeom.pmf(found, rows, mistakes, budget)
    lower, upper = (
        np.array([bound(count, budget, delta / 2) for count in range(budget + 1)])
        for bound in (binomial_lower, binomial_upper)
    )
    values = np.abs(found / budget - error), upper - lower, (lower <= error) & (error <= upper)
    return Score(*(float(chance @ value) for value in values))
