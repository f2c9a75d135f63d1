"""The answer: an estimate, a ceiling, and the rows to check."""

import json
import textwrap
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from shiftbound.bounds.binomial import binomial_lower, binomial_upper

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEAST_SPREAD = 0.02


@dataclass(frozen=True, repr=False)
class Estimate:
    """How wrong a classifier is on a target.

    Attributes
    ----------
    error
        The estimated share of target rows that it gets wrong.
    upper
        A ceiling on that share at confidence 1 - delta, or None if the method has none.
    row_risk
        One number in [0, 1] per target row, higher where a mistake is likelier; or None.
    assumptions
        What the numbers rest on, and whether they are proved or calibrated.
    interval
        With target labels, an exact interval at confidence 1 - delta.
    """

    method: str
    error: float
    upper: float | None
    row_risk: NDArray[Any] | None = field(compare=False)
    assumptions: str
    delta: float
    source_error: float
    source_rows: int
    target_rows: int
    interval: tuple[float, float] | None = None

    def __repr__(self) -> str:
        confidence = f"{100 * (1 - self.delta):g}%"
        lines = [
            f"Estimated target error  {self.error:6.1%}"
            f"   ({self.method}, {self.target_rows:,} rows)"
        ]
        if self.upper is not None:
            lines.append(f"Ceiling                 {self.upper:6.1%}   (at {confidence})")
        if self.interval:
            lines.append(
                "Proved interval         {:6.1%} to {:.1%}".format(*self.interval)
                + f"   (at {confidence})"
            )
        lines.append(
            f"Source error            {self.source_error:6.1%}   ({self.source_rows:,} rows)"
        )
        return "\n".join([*lines, "", *textwrap.wrap(self.assumptions, 88)])

    def to_dict(self, rows: bool = True) -> dict[str, Any]:
        """Plain values. Without `rows`, `row_risk` is left out."""
        values = {name: value for name, value in vars(self).items() if name != "row_risk"}
        return (
            values | {"row_risk": None if self.row_risk is None else self.row_risk.tolist()}
            if rows
            else values
        )

    def to_json(self, rows: bool = True) -> str:
        return json.dumps(self.to_dict(rows))

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Bars of the source error, the estimate and the ceiling."""
        from matplotlib import pyplot

        axes = axes or pyplot.subplots(figsize=(6, 2), layout="constrained")[1]
        bars = {"source error": self.source_error, "estimated target error": self.error}
        bars |= {} if self.upper is None else {"ceiling": self.upper}
        drawn = axes.barh([*bars], [*bars.values()], color=["#949494", "#0173b2", "#de8f05"])
        axes.bar_label(drawn, fmt="{:.1%}", padding=4)
        axes.set(xlabel="share of rows that are wrong", xlim=(0, 1.2 * max(*bars.values(), 0.01)))
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.grid(False)
        axes.invert_yaxis()
        return axes


def with_target_labels(estimate: Estimate, rows: NDArray[Any], wrong: NDArray[Any]) -> Estimate:
    """Add what the labels of a random sample of the target's rows show."""
    count, mistakes, half = len(wrong), int(wrong.sum()), estimate.delta / 2
    low, high = binomial_lower(mistakes, count, half), binomial_upper(mistakes, count, half)
    # The label-free estimate counts as the number of labels that would be as precise.
    refuted = not low <= estimate.error <= high
    spread = max((estimate.upper or 1) - estimate.error, 2 * _LEAST_SPREAD) / 2
    worth = 0 if refuted else max(estimate.error * (1 - estimate.error), 0.05) / spread**2
    rate = (mistakes + worth * estimate.error) / (count + worth)
    error = (mistakes + rate * (estimate.target_rows - count)) / estimate.target_rows
    upper = high if refuted or estimate.upper is None else max(error, min(high, estimate.upper))
    assumptions = (
        f"The interval is proved (Clopper-Pearson) if the {count:,} labelled rows are a uniform "
        f"random sample of the target. "
        f"The ceiling is {'its top' if upper == high else 'the label-free one'}. "
    )
    assumptions += (
        "The labels contradict the label-free estimate, so it is not used."
        if refuted
        else f"The estimate also uses the label-free one. {estimate.assumptions}"
    )
    risk = None if estimate.row_risk is None else np.array(estimate.row_risk, float)
    if risk is not None:
        risk[rows] = wrong
    return replace(
        estimate,
        error=error,
        upper=upper,
        row_risk=risk,
        assumptions=assumptions,
        interval=(low, high),
    )
