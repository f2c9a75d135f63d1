"""Limits that an estimate must keep, and which of them it does not."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from shiftbound._support.errors import InputError
from shiftbound._support.wording import quoted
from shiftbound.data.classes import Classes

if TYPE_CHECKING:
    from shiftbound.evaluation.estimate import Estimate

METRIC_NAMES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "roc_auc": "AUC",
}
Minimum = float | Mapping[Any, float]
"""For the overall metric; or by class, where the key None is the overall one."""


@dataclass(frozen=True)
class Gates:
    max_error: float | None = None
    max_upper: float | None = None
    minima: Mapping[str, Minimum] = field(default_factory=dict)
    each_group: bool = False

    def __post_init__(self) -> None:
        limits = {"max_error": self.max_error, "max_upper": self.max_upper}
        limits |= {f"min_{metric}": limit for metric, _, limit in self._minima()}
        for name, limit in limits.items():
            if limit is not None and not 0 <= limit <= 1:
                raise InputError(f"{name}: got {limit}. A limit is a share between 0 and 1.")
        if unknown := self.minima.keys() - METRIC_NAMES.keys():
            raise InputError(f"There is no metric {quoted(unknown)}, only {quoted(METRIC_NAMES)}.")

    @property
    def are_set(self) -> bool:
        return self.max_error is not None or self.max_upper is not None or bool(self.minima)

    def failures(self, estimate: Estimate) -> list[str]:
        """A sentence for each."""
        found = [f"The {failure}." for failure in self.failures_of(estimate)]
        if self.each_group and estimate.groups is None:
            raise InputError("Gates on each group need groups. Name them with by= or --by.")
        for key, group in estimate.by_group.items() if self.each_group else ():
            found += [f"In '{key}', the {failure}." for failure in self.failures_of(group)]
        return found

    def failures_of(self, estimate: Estimate) -> Iterator[str]:
        """Of one target or group. A metric that is undefined there, for lack of a class, passes."""
        if self.max_upper is not None and estimate.upper is None:
            raise InputError(
                f"max_upper: '{estimate.method}' has no upper bound. Use auto or dis2."
            )
        for name, value, limit in (
            ("estimate", estimate.error, self.max_error),
            ("upper bound", estimate.upper, self.max_upper),
        ):
            if limit is not None and value is not None and value > limit:
                yield f"{name}, {value:.1%}, is above the limit of {limit:.1%}"
        for metric, label, least in self._minima():
            name = METRIC_NAMES[metric] + ("" if label is None else f" of '{label}'")
            if (reached := _metric(estimate, metric, label)) < least:
                yield f"{name}, {reached:.1%}, is below the limit of {least:.1%}"

    def _minima(self) -> Iterator[tuple[str, Any, float]]:
        for metric, minimum in self.minima.items():
            by_class = minimum if isinstance(minimum, Mapping) else {None: minimum}
            yield from ((metric, label, limit) for label, limit in by_class.items())


def _metric(estimate: Estimate, metric: str, label: Any) -> float:
    if metric not in estimate.metrics:
        remedy = "It needs scores." if estimate.per_class is not None else "Use auto."
        raise InputError(f"min_{metric}: there is no estimate of that here. {remedy}")
    if label is None:
        return estimate.metrics[metric]
    if estimate.per_class is None or metric not in estimate.per_class:
        raise InputError(f"min_{metric}: that is not a metric of one class.")
    if (index := Classes(estimate.classes).index(label)) < 0:
        raise InputError(f"min_{metric}: '{label}' is not one of {quoted(estimate.classes)}.")
    return float(estimate.per_class[metric].iloc[index])
