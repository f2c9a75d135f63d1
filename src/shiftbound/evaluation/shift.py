"""Whether a target's inputs moved, in the user's own names."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from shiftbound._support.wording import listed
from shiftbound.estimators.evidence import Evidence
from shiftbound.estimators.shift import describe_shift


@dataclass(frozen=True)
class InputShift:
    """How the target differs from the source.

    Attributes
    ----------
    moved : bool
        Whether the features or the model's outputs differ by more than sampling noise.
    domain_auc : float
        How well a classifier tells target rows from source rows: .5 not at all, 1 always.
    columns : dict
        The columns that moved beyond noise, the furthest first, each with its Kolmogorov-Smirnov
        distance. Columns with no names are counted from 0.
    priors : dict
        The estimated share of each class in the target.
    unfamiliar_share : float
        The share of target rows that are unlike any in the source.
    """

    moved: bool
    domain_auc: float
    columns: dict[Hashable, float]
    priors: dict[Any, float]
    unfamiliar_share: float

    @classmethod
    def of(
        cls, evidence: Evidence, origins: Sequence[Hashable], classes: Sequence[Any]
    ) -> InputShift:
        """`origins` has, for each column of the features, the user's column that it came from."""
        found, columns = describe_shift(evidence), dict[Hashable, float]()
        for place in (-found.column_distances).argsort(kind="stable"):
            if found.columns_moved[place]:
                columns.setdefault(origins[place], float(found.column_distances[place]))
        priors = dict(zip(classes, found.priors.tolist(), strict=True))
        return cls(bool(found.moved), found.domain_auc, columns, priors, found.unfamiliar_share)

    def __str__(self) -> str:
        if not self.moved:
            return "The inputs have not moved beyond sampling noise."
        named = [column for column in self.columns if isinstance(column, str)]
        text = (
            f"The inputs have moved, most in {listed(named, 5)}"
            if named
            else "The inputs have moved"
        )
        if self.unfamiliar_share >= 0.02:
            text += f"; {self.unfamiliar_share:.0%} of the rows are unlike any in the source"
        return text + "."


def looks_memorised(evidence: Evidence, shift: InputShift) -> bool:
    """Whether the model is far surer of the source than of a target whose features are alike."""
    if evidence.shift.source.features is None or shift.columns:
        return False
    source, target = (
        side.of_decision(side.probabilities[:5000])
        for side in (evidence.on_source, evidence.on_target)
    )
    if evidence.source_error >= (1 - target.mean()) / 4:
        return False
    from scipy.stats import ks_2samp

    return bool(ks_2samp(source, target, alternative="less", method="asymp").pvalue < 1e-4)
