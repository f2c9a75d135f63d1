"""What a model said of some rows."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Predictions:
    """A model's saved outputs on some rows. Give `scores`, `decisions` or both.

    Parameters
    ----------
    scores : array or DataFrame, optional
        Probabilities, percentages, log-probabilities or logits, of shape (rows, classes). For two
        classes, one column is the score of the second. Beside `decisions`, one column may also be
        the confidence in the decision.
    decisions : array, optional
        The classes that were acted on. By default, those with the highest scores.
    features : array, sparse array, DataFrame or list of str, optional
        The rows themselves, or an embedding of them.

    Examples
    --------
    >>> Predictions(scores=[0.9, 0.2], decisions=["spam", "ham"]).features is None
    True
    """

    scores: Any = None
    decisions: Any = None
    features: Any = None
