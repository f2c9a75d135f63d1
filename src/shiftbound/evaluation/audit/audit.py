"""The audit: it hands out rows, takes their labels, and answers with proved intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.seeds import derive_seed
from shiftbound._support.wording import quoted
from shiftbound.bounds.betting import Array
from shiftbound.data.classes import UNKNOWN, Classes, python_value
from shiftbound.evaluation.audit.beliefs import Belief
from shiftbound.evaluation.audit.chart import draw_interval
from shiftbound.evaluation.audit.guide import Guide
from shiftbound.evaluation.audit.ledger import (
    Kind,
    Ledger,
    Metric,
    as_interval,
    as_loss,
    kind_of,
    metric_name,
)
from shiftbound.evaluation.audit.mistakes import Forecast, MistakeModel, compact
from shiftbound.evaluation.audit.planning import Goal, Plan
from shiftbound.evaluation.audit.prior import Prior
from shiftbound.evaluation.audit.sampling import boldness, describe_draws, draw_order
from shiftbound.evaluation.audit.state import State, Subject
from shiftbound.evaluation.audit.verdict import Verdict, judge

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Audit:
    """A proved interval for a model's error on a target, from a few well-chosen labels.

    Get one from `Estimate.audit`, ask for rows with `next`, and give their labels to `record`.
    With probability at least `1 - delta`, `interval` holds the error on the target's own rows at
    every moment at once. So look as often as you like, and stop when you like. That assumes only
    that the labels are right: a poor label-free estimate costs width, never coverage.

    Parameters
    ----------
    guide
        The model's decisions, and the label-free findings that guide the choice of rows.
    delta
        The chance that a metric's interval ever misses.
    seed
        Of the draws. Trying seeds until one passes voids the guarantee.
    metric
        What the rows are chosen for: `"error"`, `"accuracy"`, or the `"precision"`, `"recall"` or
        `"f1"` of the class `positive`. The other metrics get valid but wider intervals.
    positive
        By default the second of two classes. With more, and none named, there are no class metrics.
    limit
        The greatest error, or the least value of another metric, that `gate` should pass. Given
        here, it is decided with fewer labels, at the price of a wider interval.
    width
        The width of the interval at which `gate` should pass.
    budget
        About how many labels you will give: the interval is tightest there. By default it follows
        from `limit` or `width`. Without them it is 200, or more for a rare class.
    new_classes
        Labels that the model cannot predict. Any other unknown label is refused as a typo.
    file
        A JSON file that keeps every draw and label as it comes. If it exists, the audit goes on
        from there; another target or model is refused.

    Examples
    --------
    >>> truth = np.arange(2000) % 10 == 0
    >>> audit = Audit(Guide(["no", "yes"], decisions=np.zeros(2000, int), error=0.15), limit=0.25)
    >>> while audit.gate().outcome == "undecided":
    ...     audit.record({row: "yes" if truth[row] else "no" for row in audit.next(10)})
    >>> audit.gate().outcome, audit.interval[0] <= 0.1 <= audit.interval[1], audit.labelled < 150
    ('pass', True, True)
    """

    def __init__(
        self,
        guide: Guide,
        *,
        delta: float = 0.05,
        seed: int = 0,
        metric: Metric = "error",
        positive: Any = None,
        limit: float | None = None,
        width: float | None = None,
        budget: int | None = None,
        new_classes: Sequence[Any] = (),
        file: str | Path | None = None,
    ) -> None:
        if not 0 < delta < 1:
            raise InputError(f"delta: got {delta}. It is the chance of failure, between 0 and 1.")
        self.goal, self.seed, self._guide = Goal(metric, limit, width, budget), seed, guide
        self.matcher, self._file = Classes(guide.classes), None if file is None else Path(file)
        chosen = 1 if len(guide.classes) == 2 else None
        if positive is not None and (chosen := self.matcher.index(positive)) < 0:
            raise InputError(f"positive: '{positive}' is none of {quoted(self.classes, 20)}.")
        self.ledger = Ledger(
            delta,
            Prior.of(guide.error, guide.lower, guide.upper),
            target_rows=len(guide.decisions),
            positive=chosen,
            predicted_positives=int(np.sum(guide.decisions == chosen)),
            first_limit=None if limit is None else (metric, limit),
        )
        if self._file and self._file.exists():
            self._resume(self._file, positive)
        self.add_classes(new_classes)
        self._beliefs: dict[Kind, Belief] = {}
        self._paths: dict[Metric, Array] = {}
        self._check_metric(metric)

    def next(self, n: int = 20) -> list[int]:
        """The positions of `n` more rows to label, or of all that are left.

        No row is handed out twice; `pending` lists those that still lack a label. If you label
        only some, take them in order: a gap counts as the worst case, and a missing tail does not.
        """
        if not isinstance(n, Integral) or n < 0:
            raise InputError(f"n: got {n!r}. It is a number of rows, 0 or more.")
        ledger, left = self.ledger, self._undrawn()
        if not (n := min(n, len(left))):
            return []
        drawn = len(ledger.rows)
        plan = Plan(self.goal, ledger, self._belief(kind_of(self.goal.metric)), left)
        scores = plan.design(drawn + n / 2).scores
        order = draw_order(
            scores, n, np.random.default_rng(derive_seed("audit", int(self.seed), drawn))
        )
        bold = boldness(drawn + 1 + np.arange(n), plan.horizon, ledger.delta)
        draws = {}
        for kind in self._models:
            belief = self._belief(kind)
            expected = np.bincount(belief.groups, belief.risk, len(belief.mistakes))
            draws[kind] = describe_draws(
                order, scores, belief.risk[left], belief.groups[left], expected, bold
            )
        ledger.add(left[order], self._guide.decisions[left[order]], draws)
        self._save()
        return [*map(int, left[order])]

    def record(self, labels: Mapping[int, Any]) -> None:
        """Take labels by position, for any rows that `next` has handed out, in any order.

        A later label replaces an earlier one. `None`, NaN or a blank skips the row, which then
        counts as unknown. If anything is refused, nothing is recorded.
        """
        if not hasattr(labels, "items"):
            raise InputError("labels: give a mapping from each row's position to its label.")
        pairs = [(python_value(row), python_value(label)) for row, label in labels.items()]
        given = pd.Series([label for _, label in pairs], [row for row, _ in pairs], dtype=object)
        draws = pd.Index(self.ledger.rows).get_indexer(given.index)
        if (draws < 0).any():
            raise InputError(
                f"labels: row {given.index[draws < 0].tolist()[0]!r} was not handed out. Only rows "
                "from next() can count, since the interval rests on their being drawn at random."
            )
        indices = self.matcher.indices(given)
        if len(unknown := given[indices == UNKNOWN]):
            raise InputError(
                f"labels: {unknown.iloc[0]!r}, for row {unknown.index[0]}, is none of the classes "
                f"{quoted(self.classes, 20)}. If it is one that the model lacks, name it in "
                "new_classes or add_classes()."
            )
        if np.any(self.ledger.labels[draws] != indices):
            self.ledger.labels[draws] = indices
            self._beliefs.clear()
            self._paths.clear()
            self._save()

    def add_classes(self, names: Sequence[Any]) -> None:
        """Accept labels that the model cannot predict. A row with such a label is wrong."""
        given = pd.Series([names] if isinstance(names, str) else [*names], dtype=object)
        self.matcher = self.matcher.extended(given, "new_classes")

    @property
    def classes(self) -> tuple[Any, ...]:
        """The labels that `record` accepts."""
        return self.matcher.names

    @property
    def labelled(self) -> int:
        """How many rows have a label."""
        return int(self.ledger.known.sum())

    @property
    def pending(self) -> list[int]:
        """The rows that were handed out and have no label, skipped ones included."""
        return [*map(int, self.ledger.rows[~self.ledger.known])]

    @property
    def error(self) -> float:
        """The best guess of the error, from the labels and the label-free estimate together."""
        return self._measure("error")[0]

    @property
    def interval(self) -> tuple[float, float]:
        """The proved interval of the error."""
        return self._measure("error")[1]

    @property
    def metrics(self) -> dict[str, float]:
        """Best guesses of `accuracy`, and of `precision`, `recall` and `f1` of class `positive`."""
        return {name: self._measure(name)[0] for name in self._metrics() if name != "error"}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The proved interval of `error` and of each of `metrics`, each at `1 - delta`."""
        return {name: self._measure(name)[1] for name in self._metrics()}

    def gate(
        self,
        limit: float | None = None,
        width: float | None = None,
        metric: Metric | None = None,
    ) -> Verdict:
        """Pass, fail, or about how many more labels it takes to tell.

        It passes when the whole interval keeps the `limit` and is no wider than `width`, and fails
        when the whole interval breaks the limit. The chance that it ever gives a wrong pass or fail
        is at most delta. Without arguments, it judges the goal that the audit was given.
        """
        goal = replace(self.goal, metric=metric or self.goal.metric)
        if limit is not None or width is not None or goal.metric != self.goal.metric:
            goal = replace(goal, limit=limit, width=width)
        if goal.limit is None and goal.width is None:
            raise InputError("gate: give a limit or a width.")
        self._check_metric(goal.metric)
        belief = self._belief(kind_of(goal.metric))
        return judge(goal, self.ledger, belief, *self._loss(goal.metric))

    def __repr__(self) -> str:
        ledger = self.ledger
        lines = [
            f"{self.labelled:,} of {ledger.target_rows:,} rows are labelled. "
            f"Each interval is proved at {100 * (1 - ledger.delta):g}%."
        ]
        lines += [f"{name:<24}{guess:>6}   {ends}" for name, guess, ends in self.summary()]
        return "\n".join(lines)

    def summary(self) -> list[tuple[str, str, str]]:
        """Each metric's name, estimate and interval, as text."""
        lines = []
        for metric in self._metrics():
            if metric != "accuracy" or metric == self.goal.metric:
                value, (lower, upper) = self._measure(metric)
                guess = "n/a" if np.isnan(value) else f"{value:.1%}"
                lines.append((self.title(metric), guess, f"{lower:.1%} to {upper:.1%}"))
        return lines

    def title(self, metric: Metric) -> str:
        """A metric's name for people, with its class."""
        name, positive = metric_name(metric).capitalize(), self.ledger.positive
        if positive is None or kind_of(metric) == "error":
            return name
        return f"{name} of '{self.classes[positive]}'"

    def to_dict(self) -> dict[str, Any]:
        """Plain values, with None for a metric that is undefined."""
        positive = self.ledger.positive
        return {
            "error": self.error,
            "interval": [*self.interval],
            "metrics": {name: None if np.isnan(v) else v for name, v in self.metrics.items()},
            "intervals": {name: [*ends] for name, ends in self.intervals.items()},
            "positive": None if positive is None else str(self.classes[positive]),
            "delta": self.ledger.delta,
            "labelled": self.labelled,
            "pending": len(self.pending),
            "target_rows": self.ledger.target_rows,
        }

    def plot(self, axes: Axes | None = None) -> Axes:
        """The interval of the audit's metric as labels arrive, with the estimate and the limit."""
        from matplotlib import pyplot

        axes = axes or pyplot.subplots(figsize=(6, 3.2), layout="constrained")[1]
        metric, labels = self.goal.metric, np.r_[0, np.cumsum(self.ledger.known)]
        path, labels = self._path(metric), labels[: self.ledger.answered + 1]
        path = path if metric == "error" else 1 - path[:, ::-1]
        draw_interval(axes, labels, path, *self._measure(metric), self.goal.limit)
        axes.set_ylabel(self.title(metric), parse_math=False)
        return axes

    def _measure(self, metric: Metric) -> tuple[float, tuple[float, float]]:
        loss, bounds = self._loss(metric)
        return as_loss(metric, loss), as_interval(metric, bounds)

    def _loss(self, metric: Metric) -> tuple[float, tuple[float, float]]:
        loss, standard_error = self._guess(metric)
        bounds = self.ledger.widened(metric, self._path(metric)[-1], loss, standard_error)
        return float(np.clip(loss, *bounds)), bounds

    def _guess(self, metric: Metric) -> tuple[float, float]:
        belief = self._belief(kind_of(metric))
        return belief.loss(self.ledger, metric), belief.standard_error(self.ledger, metric)

    def _save(self) -> None:
        if self._file:
            guesses = {metric: self._guess(metric) for metric in self._metrics()}
            subject = Subject.of(self._guide)
            State.of(self.ledger, subject, int(self.seed), self.classes, guesses).write(self._file)

    def _resume(self, file: Path, positive: Any) -> None:
        state, wanted = State.read(file), self.ledger.positive
        state.check(file, Subject.of(self._guide), self.ledger.delta, self.seed)
        self.add_classes(state.classes)
        self.ledger = state.ledger([*map(self.matcher.index, state.classes)])
        if positive is not None and wanted != self.ledger.positive:
            began = "no class" if state.positive is None else f"'{state.classes[state.positive]}'"
            raise InputError(
                f"The audit in {file} began with {began} as positive, not '{positive}'."
            )

    def _path(self, metric: Metric) -> Array:
        metric = "error" if kind_of(metric) == "error" else metric  # accuracy has the same loss
        if metric not in self._paths:
            self._paths[metric] = self.ledger.path(metric)
        return self._paths[metric]

    @cached_property
    def _models(self) -> dict[Kind, MistakeModel]:
        guide = self._guide
        features = None if guide.features is None else compact(guide.features)
        rows = guide.decisions, features, guide.confidence
        models: dict[Kind, MistakeModel] = {"error": MistakeModel(guide.risk(), *rows)}
        if (positive := self.ledger.positive) is None:
            return models
        if len(guide.classes) == 2:  # every mistake is a false positive or a false negative
            models["class"] = models["error"]
        else:
            models["class"] = MistakeModel(guide.class_risk(positive), *rows)
        return models

    def _belief(self, kind: Kind) -> Belief:
        if not self._beliefs:
            ledger = self.ledger
            forecasts: dict[MistakeModel, Forecast] = {}
            for each, model in self._models.items():
                if model not in forecasts:
                    outcomes = ledger.outcomes(each)[ledger.known]
                    forecasts[model] = model.fit(ledger.rows[ledger.known], outcomes)
                self._beliefs[each] = Belief.of(
                    each, ledger, forecasts[model], self._guide.decisions
                )
        return self._beliefs[kind]

    def _undrawn(self) -> Array:
        return np.delete(np.arange(self.ledger.target_rows), self.ledger.rows)

    def _metrics(self) -> tuple[Metric, ...]:
        if self.ledger.positive is None:
            return ("error", "accuracy")
        return ("error", "accuracy", "precision", "recall", "f1")

    def _check_metric(self, metric: Metric) -> None:
        if metric not in self._metrics():
            raise InputError(
                f"The {metric} is that of one class, and there are {len(self._guide.classes)}. "
                "Name it as positive when the audit begins."
            )
        if metric == "precision" and not self.ledger.predicted_positives:
            raise InputError("There is no precision: the model predicts that class for no row.")
