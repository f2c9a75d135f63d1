"""Best guesses from the labels so far: of each row, and of each metric."""

from dataclasses import dataclass

import numpy as np

from shiftbound.bounds.betting import Array
from shiftbound.evaluation.audit.ledger import Kind, Ledger, Metric
from shiftbound.evaluation.audit.mistakes import Forecast

_WORTH = 1.25  # of a label after the forecasts have taken their part, in uniform labels
_TRUST_IN_FORECASTS = 10  # in labels


@dataclass(frozen=True)
class Belief:
    """About one kind of mistake.

    Attributes
    ----------
    groups, risk
        Each row's group, and its chance of being a mistake: 0 or 1 once it is labelled.
    mistakes
        The estimated number in each group.
    """

    groups: Array
    risk: Array
    mistakes: Array

    @classmethod
    def of(cls, kind: Kind, ledger: Ledger, forecast: Forecast, decisions: Array) -> Belief:
        """The forecasts, corrected by how far they miss on labelled rows that they did not see."""
        rows, outcomes = ledger.rows[ledger.known], ledger.outcomes(kind)[ledger.known]
        groups = ledger.groups(kind, decisions)
        risk = forecast.risk.clip(1e-6, 1 - 1e-6)
        risk[rows] = outcomes
        mistakes = np.bincount(groups, risk, 1 if kind == "error" else 2)
        if not len(rows):
            prior = np.array([ledger.prior.error * len(risk)])
            return cls(groups, risk, prior if kind == "error" else mistakes)
        # A row that was unlikely to be drawn stands for many that were not.
        rows_left = len(risk) - np.flatnonzero(ledger.known)
        stands_for = 1 / (ledger.draws[kind].probability[ledger.known] * rows_left)
        for group in np.unique(groups[rows]):
            own, size = groups[rows] == group, np.sum(groups == group)
            weights = stands_for[own] / stands_for[own].sum()
            labels, unlabelled = 1 / (weights @ weights), size - own.sum()
            missed = unlabelled * weights @ (outcomes - forecast.left_out)[own]
            found = outcomes[own].sum()
            if kind == "class":
                mistakes[group] += missed * labels / (labels + _TRUST_IN_FORECASTS)
            elif unlabelled:
                rate = np.clip((mistakes[group] + missed) / size, 0, 1)
                worth = _WORTH * labels * size / unlabelled
                mistakes[group] = size * ledger.prior.median_given(rate, worth)
            mistakes[group] = np.clip(mistakes[group], found, found + unlabelled)
        return cls(groups, risk, mistakes)

    def loss(self, ledger: Ledger, metric: Metric) -> float:
        """NaN where the metric is 0 / 0, as precision is when nothing is predicted positive."""
        return float(ledger.loss(metric).of(self.mistakes))

    def influence(self, ledger: Ledger, metric: Metric) -> Array:
        """How much a mistake in each row moves the loss."""
        loss = ledger.loss(metric)
        whole = max(loss.base + self.mistakes @ loss.below, 1)
        return np.asarray(loss.weights(loss.of(self.mistakes, undefined=1)) / whole)[self.groups]

    def standard_error(self, ledger: Ledger, metric: Metric) -> float:
        """That of the best design, if the forecasts are right."""
        spread = self.influence(ledger, metric) @ np.sqrt(self.risk * (1 - self.risk))
        return float(spread / np.sqrt(max(ledger.known.sum(), 1)))
