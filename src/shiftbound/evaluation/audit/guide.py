"""What is known of a target before any label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shiftbound.bounds.betting import Array


@dataclass(frozen=True, eq=False)
class Guide:
    """Only `classes` and `decisions` must be right. The rest guides an audit, and cannot bias it.

    Attributes
    ----------
    classes, decisions
        The names of the classes, and for each row the index of the one that the model chose.
    error, lower, upper
        The label-free estimate, and its bounds if it has them.
    row_risk
        Each row's chance of being wrong.
    label_probabilities
        Rows x classes: the chances of each row's true label.
    confidence
        The model's own probability for each of its decisions.
    features
        A numeric matrix in which like rows lie close together, to learn where the mistakes are.
    contents
        Digests of the target's parts, by name. A stored audit is resumed only if they are the same.
    """

    classes: Sequence[Any]
    decisions: Array
    error: float
    lower: float | None = None
    upper: float | None = None
    row_risk: Array | None = None
    label_probabilities: Array | None = None
    confidence: Array | None = None
    features: Array | None = None
    contents: Mapping[str, str] = field(default_factory=dict)

    def risk(self) -> Array:
        if self.row_risk is None:
            return np.full(len(self.decisions), self.error)
        return np.asarray(self.row_risk, float)

    def class_risk(self, positive: int) -> Array:
        """Each row's chance of being a false positive or a false negative of one class."""
        share: Array | float = 1 / (len(self.classes) - 1)
        if self.label_probabilities is not None:
            chances = self.label_probabilities.astype(float) + 1e-9
            others = chances.sum(1) - chances[np.arange(len(chances)), self.decisions]
            share = chances[:, positive] / others
        return np.asarray(self.risk() * np.where(self.decisions == positive, 1, share))
