"""An estimator's findings on some target rows, joined over the blocks that it was run on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from shiftbound.estimators.calibration import with_mean, with_risk
from shiftbound.estimators.evidence import Array, Evidence, Finding
from shiftbound.estimators.metrics import expected_auc, expected_confusion

_KEPT_CELLS = 20_000_000
_NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Assessment:
    """Classes are indices, and rows are in the target's order."""

    error: float
    lower: float | None
    upper: float | None
    assumptions: str
    needs_labels: bool
    decisions: Array
    row_risk: Array | None
    confusion: Array | None
    auc: Array | None
    label_probabilities: Array | None
    scores: Array | None
    """The model's probabilities. Like the label probabilities, None if too many to keep."""
    is_proved: bool = False

    @classmethod
    def of(cls, blocks: Iterable[tuple[Array, Evidence, Finding]], decisions: Array) -> Assessment:
        """Each block is a random part of the rows, with its positions in `decisions`.

        The bounds and the AUC are those of the first. Blocks are dropped as they are used.
        """
        whole = None
        for places, evidence, found in blocks:
            whole = whole or cls._started(evidence, found, decisions)
            if whole.row_risk is not None:
                whole.row_risk[places] = found.row_risk
            if whole.confusion is not None and found.label_probabilities is not None:
                whole.confusion[:] += expected_confusion(
                    found.label_probabilities, decisions[places]
                )
            if whole.label_probabilities is not None and whole.scores is not None:
                whole.scores[places] = evidence.on_target.probabilities
                whole.label_probabilities[places] = found.label_probabilities
            share = len(places) / len(decisions)
            whole = replace(whole, error=whole.error + share * float(np.clip(found.error, 0, 1)))
        assert whole is not None
        return whole._with_bounds_around(min(whole.error, 1))

    @classmethod
    def _started(cls, evidence: Evidence, found: Finding, decisions: Array) -> Assessment:
        rows, classes = len(decisions), evidence.shift.source.classes
        chances, scores = found.label_probabilities, evidence.on_target.probabilities
        is_kept = chances is not None and rows * classes <= _KEPT_CELLS
        return cls(
            error=0,
            lower=found.lower,
            upper=found.upper,
            assumptions=found.assumptions,
            needs_labels=found.needs_labels,
            decisions=decisions,
            row_risk=None if found.row_risk is None else np.empty(rows),
            confusion=None if chances is None else np.zeros((classes, classes)),
            auc=None if chances is None else expected_auc(chances, scores),
            label_probabilities=np.empty((rows, classes), np.float32) if is_kept else None,
            scores=np.empty((rows, classes)) if is_kept else None,
        )

    def with_error(
        self, error: float, rows: Array = _NO_ROWS, labels: Array = _NO_ROWS
    ) -> Assessment:
        """With the odds of a mistake scaled to give this error, and the `labels` of `rows` known.

        A label that is no class is negative.
        """
        moved = self._with_bounds_around(error)
        if self.row_risk is None:
            return moved
        risk, is_open = self.row_risk.copy(), np.ones(len(self.decisions), bool)
        risk[rows], is_open[rows] = labels != self.decisions[rows], False
        if is_open.any():
            wanted = (error * len(risk) - risk[rows].sum()) / is_open.sum()
            risk[is_open] = with_mean(risk[is_open], wanted)
        if self.label_probabilities is None or self.scores is None:
            return replace(moved, row_risk=risk, confusion=self._confusion_for(risk))
        chances = with_risk(self.label_probabilities, self.decisions, risk)
        chances[rows[labels >= 0]] = 0
        chances[rows[labels >= 0], labels[labels >= 0]] = 1
        return replace(
            moved,
            row_risk=risk,
            label_probabilities=chances,
            confusion=expected_confusion(chances, self.decisions),
            auc=expected_auc(chances, self.scores),
        )

    def _confusion_for(self, risk: Array) -> Array | None:
        """Each decision's mistakes are spread over the true classes as before."""
        if self.confusion is None:
            return None
        size = len(self.confusion)
        wrong = (self.confusion + 1e-12) * (1 - np.eye(size))
        mistakes = np.bincount(self.decisions, risk, size)
        right = np.bincount(self.decisions, minlength=size) - mistakes
        return np.asarray(wrong * mistakes / wrong.sum(0) + np.diag(right))

    def _with_bounds_around(self, error: float) -> Assessment:
        return replace(
            self,
            error=error,
            lower=None if self.lower is None else float(np.clip(self.lower, 0, error)),
            upper=None if self.upper is None else float(np.clip(self.upper, error, 1)),
        )
