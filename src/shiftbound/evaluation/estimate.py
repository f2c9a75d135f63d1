"""The answer: an estimate with its bounds, the metrics, and the rows to check."""

import json
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shiftbound.estimators.evidence import Array
from shiftbound.evaluation.audit.audit import Audit
from shiftbound.evaluation.audit.clues import Clues
from shiftbound.evaluation.audit.guide import Guide
from shiftbound.evaluation.gates import METRIC_NAMES, Gates, Minimum
from shiftbound.evaluation.shift import InputShift

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH = 88


@dataclass(frozen=True, repr=False)
class Estimate:
    """How wrong a classifier is on a target.

    Attributes
    ----------
    error : float
        The estimated share of target rows that it gets wrong.
    lower, upper : float or None
        Bounds on that share, each at confidence 1 - `delta`; None if the method has none. They are
        proved with target labels, and otherwise rest on `assumptions`.
    interval : tuple of float or None
        With target labels, the exact interval at confidence 1 - `delta`.
    needs_labels : bool
        Whether the target has moved so far that only labels can say much.
    row_risk : ndarray or None
        One number in [0, 1] per target row, higher where a mistake is likelier.
    metrics : dict
        The expected `accuracy`, `balanced_accuracy`, `precision`, `recall`, `f1` and `roc_auc`:
        those of the second of two classes, or else means over the classes. The AUC needs scores,
        and most baselines give only the accuracy.
    confusion : DataFrame or None
        The expected number of rows of each true class (down) with each decision (across).
    per_class : DataFrame or None
        Each class's `precision`, `recall`, `f1`, `roc_auc` and expected number of `rows`.
    shift : InputShift
        Whether the inputs moved, which columns did, and the estimated class priors.
    groups : DataFrame or None
        With `by`, each group's `rows`, `error`, `upper` and more. `by_group` has an `Estimate` of
        each group that is large enough.
    classes : tuple
        The classes, to which `decisions` and the columns of `label_probabilities` refer.
    notes : tuple of str
        How the columns, labels and outputs were read, and anything that was left out.

    Examples
    --------
    >>> import shiftbound
    >>> scores, labels = [0.9, 0.8, 0.3, 0.1] * 25, ["yes", "yes", "yes", "no"] * 25
    >>> result = shiftbound.estimate_from_predictions(scores, labels, scores, method="doc")
    >>> round(result.error, 2), result.target_rows
    (0.25, 100)
    """

    method: str
    error: float
    upper: float | None
    row_risk: Array | None = field(compare=False)
    assumptions: str
    delta: float
    source_error: float
    source_rows: int
    target_rows: int
    interval: tuple[float, float] | None = None
    lower: float | None = None
    needs_labels: bool = False
    classes: tuple[Any, ...] = ()
    decisions: Array | None = field(default=None, compare=False)
    label_probabilities: Array | None = field(default=None, compare=False)
    metrics: Mapping[str, float] = field(default_factory=dict, compare=False)
    confusion: pd.DataFrame | None = field(default=None, compare=False)
    per_class: pd.DataFrame | None = field(default=None, compare=False)
    shift: InputShift | None = field(default=None, compare=False)
    groups: pd.DataFrame | None = field(default=None, compare=False)
    by_group: Mapping[Any, Estimate] = field(default_factory=dict, compare=False)
    group_row_risk: Array | None = field(default=None, compare=False)
    """With `by`, each row's risk as its own group's estimate has it."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    clues: Clues | None = field(default=None, compare=False)
    """Refers to the target's rows, for `audit` to learn from."""

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out the target's rows, which may be large or private."""
        return vars(self) | {"clues": None}

    def __repr__(self) -> str:
        shift = [] if self.shift is None else [str(self.shift)]
        paragraphs = [" ".join([*shift, self.assumptions]), *self.notes]
        wrapped = [textwrap.fill(text, _WIDTH) for text in paragraphs]
        return "\n".join([*self.headline(), "", wrapped[0], *[""] * bool(self.notes), *wrapped[1:]])

    def headline(self) -> list[str]:
        """The figures, one to a line."""
        level = f"at {100 * (1 - self.delta):g}%"
        rows = [("Estimated target error", self.error, f"{self.method}, {self.target_rows:,} rows")]
        if self.interval is None:
            bounds = (("Upper bound", self.upper), ("Lower bound", self.lower))
            rows += [(name, value, level) for name, value in bounds if value is not None]
        rows.append(("Source error", self.source_error, f"{self.source_rows:,} rows"))
        lines = [f"{name:<24}{value:6.1%}   ({remark})" for name, value, remark in rows]
        if self.interval:
            low, high = self.interval
            lines.insert(1, f"{'Proved interval':<24}{low:6.1%} to {high:.1%}   ({level})")
        if len(self.metrics) > 1:
            scope = f"of '{self.classes[1]}'" if len(self.classes) == 2 else "means over classes"
            values = [
                f"{METRIC_NAMES[name]} {value:.1%}"
                for name, value in self.metrics.items()
                if "accuracy" not in name and not np.isnan(value)
            ]
            lines.append(f"{'Expected':<25}{', '.join(values)}   ({scope})")
        return lines

    def failures(
        self,
        *,
        max_error: float | None = None,
        max_upper: float | None = None,
        each_group: bool = False,
        **minima: Minimum,
    ) -> list[str]:
        """Check limits, and give a sentence for each that is not kept.

        Parameters
        ----------
        max_error, max_upper : float, optional
            Limits on the estimate and on the upper bound.
        each_group : bool, default=False
            Whether each group must keep the limits too.
        **minima : float or mapping
            `min_recall=0.8` and likewise for any of `metrics`; by class, `min_recall={"a": 0.8}`.
        """
        by_metric = {name.removeprefix("min_"): limit for name, limit in minima.items()}
        return Gates(max_error, max_upper, by_metric, each_group).failures(self)

    def audit(self, seed: int = 0, **options: Any) -> Audit:
        """Begin to turn a few well-chosen labels into a proved interval.

        Parameters
        ----------
        seed : int, default=0
            Of the draws.
        **options
            `limit`, `width`, `budget`, `metric`, `positive`, `new_classes`, `file` and `delta`:
            see `Audit`. By default `delta` is this estimate's.

        Returns
        -------
        Audit
            Ask it for rows with `next(n)`, and answer with `record({position: label})`.
        """
        return Audit(self.guide(), seed=seed, **{"delta": self.delta, **options})

    def guide(self) -> Guide:
        """What an audit of this target starts from."""
        assert self.decisions is not None
        return Guide(
            self.classes,
            self.decisions,
            self.error,
            self.lower,
            self.upper,
            self.row_risk,
            self.label_probabilities,
            confidence=self.clues.confidence() if self.clues else None,
            features=self.clues.features() if self.clues else None,
        )

    def to_dict(self, rows: bool = True) -> dict[str, Any]:
        """Values that JSON can hold. Without `rows`, `row_risk` is left out."""
        of_rows = ("row_risk", "group_row_risk", "decisions", "label_probabilities", "by_group")
        values = {name: value for name, value in vars(self).items() if name not in of_rows}
        del values["clues"]
        values["shift"] = self.shift and asdict(self.shift)
        values["confusion"] = None if self.confusion is None else self.confusion.to_numpy()
        for name, key in (("per_class", "class"), ("groups", "group")):
            if (frame := values[name]) is not None:
                keyed = frame.set_axis(frame.index.map(str) if key == "group" else frame.index)
                values[name] = keyed.rename_axis(key).reset_index().to_dict("records")
        if rows:
            values["row_risk"] = self.row_risk
        return {name: _plain(value) for name, value in values.items()}

    def to_json(self, rows: bool = True) -> str:
        """`to_dict` as text."""
        return json.dumps(self.to_dict(rows))

    def plot(self, axes: Axes | None = None) -> Axes:
        """Draw bars of the source error, the estimate and the upper bound."""
        from matplotlib import pyplot

        axes = axes or pyplot.subplots(figsize=(6, 2), layout="constrained")[1]
        bars = {"source error": self.source_error, "estimated target error": self.error}
        bars |= {} if self.upper is None else {"upper bound": self.upper}
        drawn = axes.barh([*bars], [*bars.values()], color=["#949494", "#0173b2", "#de8f05"])
        axes.bar_label(drawn, fmt="{:.1%}", padding=4)
        axes.set(xlabel="share of rows that are wrong", xlim=(0, 1.2 * max(*bars.values(), 0.01)))
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.grid(False)
        axes.invert_yaxis()
        return axes


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if isinstance(value, np.ndarray) else _plain(value.item())
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if isinstance(value, float) and np.isnan(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else str(value)
