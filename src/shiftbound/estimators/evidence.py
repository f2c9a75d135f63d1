"""What an estimator is given, and what it returns. There is no place here for target labels.

Classes are indices, and rows are in random order.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Source:
    """Labelled rows that the model has not seen and, in `train`, any that it has."""

    labels: Array
    classes: int
    features: Array | None = None
    train: tuple[Array, Array] | None = None


@dataclass(frozen=True, eq=False)
class Shift:
    """The data alone, so that work on it serves any number of models."""

    source: Source
    target_features: Array | None = None
    part_of: tuple[Shift, Array] | None = None
    """A larger target and these rows' places in it, so that work on that is not repeated."""


@dataclass(frozen=True, eq=False)
class Outputs:
    probabilities: Array
    decisions: Array

    @classmethod
    def of(cls, probabilities: Array) -> Outputs:
        return cls(probabilities, probabilities.argmax(1))

    @property
    def has_scores(self) -> bool:
        """False if the probabilities only restate the decisions."""
        return bool(np.ptp(self.of_decision(self.probabilities)))

    def take(self, rows: Array) -> Outputs:
        return Outputs(self.probabilities[rows], self.decisions[rows])

    def of_decision(self, values: Array) -> Array:
        """Each row's entry for the class that was decided."""
        return np.asarray(values[np.arange(len(values)), self.decisions[: len(values)]])


@dataclass(frozen=True, eq=False)
class Evidence:
    shift: Shift
    on_source: Outputs
    on_target: Outputs
    others: tuple[tuple[Array, Array], ...] = ()
    """Other models' decisions on the source and on the target."""

    def of_rows(self, rows: Array) -> Evidence:
        """With only these rows of the target."""
        features = self.shift.target_features
        return Evidence(
            Shift(
                self.shift.source, None if features is None else features[rows], (self.shift, rows)
            ),
            self.on_source,
            self.on_target.take(rows),
            tuple((on_source, on_target[rows]) for on_source, on_target in self.others),
        )

    @property
    def wrong_on_source(self) -> Array:
        return np.asarray(self.on_source.decisions != self.shift.source.labels)

    @property
    def source_error(self) -> float:
        return float(self.wrong_on_source.mean())


@dataclass(frozen=True)
class Finding:
    error: float
    assumptions: str
    upper: float | None = None
    row_risk: Array | None = None
    lower: float | None = None
    label_probabilities: Array | None = None
    """For each target row, the probability of each true class."""
    needs_labels: bool = False
    """Whether the shift is such that only labels can say much."""


def remembered[Answer](function: Callable[..., Answer]) -> Callable[..., Answer]:
    """Cache by the identity of the first argument, for as long as that lives."""
    memory: WeakKeyDictionary[Any, dict[Hashable, Answer]] = WeakKeyDictionary()

    @wraps(function)
    def cached(subject: Any, *arguments: Hashable) -> Answer:
        answers = memory.setdefault(subject, {})
        if arguments not in answers:
            answers[arguments] = function(subject, *arguments)
        return answers[arguments]

    return cached
