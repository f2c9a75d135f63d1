"""Whether the inputs moved, and how."""

from dataclasses import dataclass

import numpy as np

from shiftbound.estimators.auto import mixed_reading
from shiftbound.estimators.evidence import Array, Evidence
from shiftbound.estimators.explanation import explain, feature_comparison, moved_columns
from shiftbound.estimators.familiarity import domain_auc, unfamiliar_share

_MOVED_Z = 3.2


@dataclass(frozen=True, eq=False)
class ShiftSummary:
    moved: bool
    """Whether the features or the model's outputs differ by more than sampling noise."""
    domain_auc: float
    """How well a classifier tells target rows from source rows: .5 not at all, 1 always."""
    column_distances: Array
    """For each feature column, the Kolmogorov-Smirnov distance. Empty without features."""
    columns_moved: Array
    """For each feature column, whether that is beyond noise, allowing for their number."""
    priors: Array
    """The estimated share of each class in the target."""
    unfamiliar_share: float
    """The share of target rows that are unlike any source row, beyond what chance gives."""


def describe_shift(evidence: Evidence) -> ShiftSummary:
    """Compare the target with the source, reusing what `auto` computed on the same evidence.

    With no shift, `moved` is true about once in a hundred times. Without features, the model's
    probabilities are compared, and a row is unfamiliar if the model is unusually unsure of it.
    """
    features, columns_moved = feature_comparison(evidence), moved_columns(evidence)
    distances = features.source.column_distances(features.target) if features else np.zeros(0)
    return ShiftSummary(
        moved=bool(explain(evidence).z_score > _MOVED_Z or columns_moved.any()),
        domain_auc=domain_auc(evidence),
        column_distances=distances,
        columns_moved=columns_moved,
        priors=mixed_reading(evidence).label_probabilities.mean(0, dtype=float),
        unfamiliar_share=unfamiliar_share(evidence),
    )
