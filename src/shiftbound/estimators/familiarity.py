"""How unlike the source's rows the target's are, taken whole and not column by column."""

import numpy as np

from shiftbound.estimators.evidence import Array, Evidence, Source, remembered
from shiftbound.measures.check_model import SourceModel

_AUC_ROWS, _REFERENCE_ROWS, _QUERIED_ROWS = 400, 2000, 1000
_RARE = 0.01


def compared_rows(evidence: Evidence) -> tuple[Array, Array]:
    """The features of source and target or, if there are none, the model's probabilities."""
    source, target = evidence.shift.source.features, evidence.shift.target_features
    if source is None or target is None:
        return evidence.on_source.probabilities, evidence.on_target.probabilities
    return source, target


@remembered
def domain_auc(evidence: Evidence) -> float:
    """The leave-one-out AUC of a kernel classifier that tells target rows from source rows."""
    from scipy.stats import rankdata

    source, target = compared_rows(evidence)
    count = min(len(source), len(target), _AUC_ROWS)
    model = SourceModel(np.vstack([source[:count], target[:count]]), np.repeat([0, 1], count), 2)
    ranks = rankdata(model.left_out[:, 1])
    return max(float(ranks[count:].mean() - (count + 1) / 2) / count, 0.5)


@remembered
def unfamiliar_share(evidence: Evidence) -> float:
    """The share of rows that are farther from the source than 99% of its own, less that 1%."""
    source, target = evidence.shift.source, evidence.shift.target_features
    if source.features is None or target is None:
        confidence = [side.max(1) for side in compared_rows(evidence)]
        beyond = confidence[1] < np.quantile(confidence[0], _RARE, method="lower")
    else:
        distances = _squared_distances(target[:_QUERIED_ROWS], source.features).min(1)
        beyond = distances > _usual_reach(source)
    return max(float(beyond.mean()) - _RARE, 0) / (1 - _RARE)


@remembered
def _usual_reach(source: Source) -> float:
    assert source.features is not None
    distances = _squared_distances(source.features[:_QUERIED_ROWS], source.features)
    np.fill_diagonal(distances, np.inf)
    # The margin keeps rounding from making a copy of a source row unfamiliar.
    return float(np.quantile(distances.min(1), 1 - _RARE, method="higher")) + 1e-3


def _squared_distances(rows: Array, source: Array) -> Array:
    reference = source[:_REFERENCE_ROWS]
    lengths = np.square(rows).sum(1)[:, None] + np.square(reference).sum(1)
    return np.asarray(lengths - 2 * rows @ reference.T)
