"""Expected metrics, from each row's probability of each true class.

With one-hot probabilities these are the ordinary metrics. Otherwise each is the metric of the
expected counts, as in confidence-based performance estimation.
"""

import numpy as np
from scipy import sparse

from shiftbound.estimators.evidence import Array


def expected_confusion(label_probabilities: Array, decisions: Array) -> Array:
    """The expected number of rows of each true class that get each decision.

    Parameters
    ----------
    label_probabilities : ndarray of shape (rows, classes)
        The probability of each true class.
    decisions : ndarray of shape (rows,)
        The model's class indices.

    Returns
    -------
    ndarray of shape (classes, classes)
        True classes down, decisions across, as in scikit-learn. Blocks of rows add up.

    Examples
    --------
    >>> expected_confusion(np.array([[0.75, 0.25], [0.5, 0.5]]), np.array([0, 1])).tolist()
    [[0.75, 0.5], [0.25, 0.5]]
    """
    rows, classes = label_probabilities.shape
    decided = sparse.csr_array((np.ones(rows), (decisions, np.arange(rows))), (classes, rows))
    return np.asarray(decided @ label_probabilities).T


def expected_auc(label_probabilities: Array, scores: Array) -> Array:
    """Each class's area under the ROC curve, against all the others.

    For a class with probabilities q and scores s, it is the sum over pairs of different rows of
    q_i (1 - q_j) [s_i > s_j], with ties counting half, over the sum of q_i (1 - q_j).

    Parameters
    ----------
    label_probabilities, scores : ndarray of shape (rows, classes)
        The probability of each true class, and the model's score for it.

    Returns
    -------
    ndarray of shape (classes,)
        NaN for a class that no row, or every row, is expected to have.
    """
    areas = np.full(scores.shape[1], np.nan)
    for label in range(len(areas)):
        chance = label_probabilities[:, label].astype(float)
        _, level = np.unique(scores[:, label], return_inverse=True)
        positives, negatives = np.bincount(level, chance), np.bincount(level, 1 - chance)
        with_itself = chance @ (1 - chance)
        pairs = positives.sum() * negatives.sum() - with_itself
        if pairs > 1e-9:
            ordered = positives @ (negatives.cumsum() - negatives / 2) - with_itself / 2
            areas[label] = ordered / pairs
    return areas


def class_metrics(confusion: Array) -> dict[str, Array]:
    """Each class's `precision`, `recall` and `f1`, from a confusion matrix.

    A class that is never decided has precision 0, as in scikit-learn. One that is expected in no
    row has recall NaN, and F1 NaN too if it is never decided.
    """
    right, true, decided = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    with np.errstate(invalid="ignore"):
        return {
            "precision": np.nan_to_num(right / decided),
            "recall": right / true,
            "f1": 2 * right / (true + decided),
        }


def expected_metrics(confusion: Array, auc: Array | None = None) -> dict[str, float]:
    """The overall metrics: those of the second of two classes, or else means over the classes.

    Parameters
    ----------
    confusion : ndarray of shape (classes, classes)
        From `expected_confusion`.
    auc : ndarray of shape (classes,), optional
        From `expected_auc`. Without it there is no `roc_auc`.

    Returns
    -------
    dict
        `accuracy`, `balanced_accuracy`, `precision`, `recall`, `f1` and `roc_auc`. Means leave out
        the classes for which a metric is undefined.
    """
    by_class = class_metrics(confusion) | ({} if auc is None else {"roc_auc": auc})
    occurs = confusion.sum(0) + confusion.sum(1) > 0
    counted = np.array([False, True]) if len(confusion) == 2 else occurs
    return {
        "accuracy": float(confusion.trace() / confusion.sum()),
        "balanced_accuracy": _mean_of_defined(by_class["recall"]),
        **{name: _mean_of_defined(values[counted]) for name, values in by_class.items()},
    }


def _mean_of_defined(values: Array) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan
