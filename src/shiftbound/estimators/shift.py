"""Whether the inputs moved, and how."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from shiftbound.estimators.calibration import calibrated
from shiftbound.estimators.evidence import Array, Evidence

_ROWS, _FALSE_ALARMS = 2000, 0.01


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
    from sklearn.linear_model import RidgeClassifier
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import cross_val_predict
    from sklearn.neighbors import NearestNeighbors

    features = evidence.shift.source.features, evidence.shift.target_features
    source, target = (
        outputs.probabilities[:_ROWS] if rows is None else rows[:_ROWS]
        for rows, outputs in zip(features, (evidence.on_source, evidence.on_target), strict=True)
    )
    test = stats.ks_2samp(source, target, method="asymp")
    moved = test.pvalue < _FALSE_ALARMS / source.shape[1]
    in_target = np.repeat([0, 1], [len(source), len(target)])
    scores = cross_val_predict(
        RidgeClassifier(10), np.vstack([source, target]), in_target, method="decision_function"
    )
    neighbours = NearestNeighbors(n_neighbors=1).fit(source)
    far = neighbours.kneighbors(target)[0] > np.quantile(neighbours.kneighbors()[0], 0.99)
    shown = slice(0 if features[0] is None else None)
    return ShiftSummary(
        bool(moved.any()),
        float(roc_auc_score(in_target, scores)),
        test.statistic[shown],
        moved[shown],
        calibrated(evidence)[1].mean(0),
        max(float(far.mean()) - 0.01, 0),
    )
