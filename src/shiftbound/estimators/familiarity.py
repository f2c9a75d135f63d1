"""How unlike the source's rows the target's are, taken whole and not column by column."""

import numpy as np

from shiftbound.estimators.evidence import Array, Evidence, Shift, Source, remembered
from shiftbound.estimators.metrics import expected_auc
from shiftbound.measures.check_model import SourceModel

_AUC_ROWS, _REFERENCE_ROWS, _QUERIED_ROWS = 400, 2000, 1000
_RARE = 0.01
_ROUNDING = 0.01
"""Squared distances under this are alike, so that a copy of a source row is never unfamiliar."""


def compared_rows(evidence: Evidence) -> tuple[Array, Array]:
    """The features of source and target or, if there are none, the model's probabilities."""
    source, target = evidence.shift.source.features, evidence.shift.target_features
    if source is None or target is None:
        return evidence.on_source.probabilities, evidence.on_target.probabilities
    return source, target


@remembered
def domain_auc(evidence: Evidence) -> float:
    """The leave-one-out AUC of a kernel classifier that tells target rows from source rows."""
    source, target = compared_rows(evidence)
    count = min(len(source), len(target), _AUC_ROWS)
    sides = np.repeat([0, 1], count)
    model = SourceModel(np.vstack([source[:count], target[:count]]), sides, 2)
    return max(float(expected_auc(np.eye(2)[sides], model.left_out)[1]), 0.5)


@remembered
def unfamiliar_share(evidence: Evidence) -> float:
    """The share of rows that are farther from the source than 99% of its own, less that 1%."""
    source, target = evidence.shift.source, evidence.shift.target_features
    if source.features is None or target is None:
        confidence = [side.max(1) for side in compared_rows(evidence)]
        beyond = confidence[1] < np.quantile(confidence[0], _RARE, method="lower")
    else:
        usual = np.quantile(distances_within_source(source), 1 - _RARE, method="higher")
        beyond = sampled_distances(evidence.shift) > usual
    return max(float(beyond.mean()) - _RARE, 0) / (1 - _RARE)


@remembered
def distances_within_source(source: Source) -> Array:
    """For the source's first rows, the squared distance to the nearest other one."""
    assert source.features is not None
    distances = _squared_distances(source.features[:_QUERIED_ROWS], source.features)
    np.fill_diagonal(distances, np.inf)
    return np.asarray(distances.min(1).clip(_ROUNDING))


@remembered
def sampled_distances(shift: Shift) -> Array:
    """`distances_to_source` of the target's first rows."""
    assert shift.target_features is not None
    return distances_to_source(shift.target_features[:_QUERIED_ROWS], shift.source)


def distances_to_source(rows: Array, source: Source) -> Array:
    """For each row, the squared distance to the nearest of the source's first rows."""
    assert source.features is not None
    blocks = np.split(rows, range(_QUERIED_ROWS, len(rows), _QUERIED_ROWS))
    nearest = [_squared_distances(block, source.features).min(1) for block in blocks]
    return np.asarray(np.concatenate(nearest).clip(_ROUNDING))


def _squared_distances(rows: Array, source: Array) -> Array:
    reference = source[:_REFERENCE_ROWS]
    distances = rows @ reference.T
    distances *= -2
    distances += np.einsum("ij,ij->i", reference, reference)
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    return np.asarray(distances)
