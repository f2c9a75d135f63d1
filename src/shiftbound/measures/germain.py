"""The terms of Germain et al.'s PAC-Bayesian bound, over distinct pairs of posterior draws."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def expected_disagreement(draws: NDArray[Any]) -> float:
    """P(h differs from h'), from predictions shaped (draws, rows)."""
    return 1 - sum(_both(draws == label) for label in np.unique(draws))


def expected_joint_error(draws: NDArray[Any], labels: NDArray[Any]) -> float:
    """P(h and h' are both wrong)."""
    return _both(draws != labels)


def _both(events: NDArray[np.bool_]) -> float:
    count, draws = events.sum(0), len(events)
    return float(np.mean(count * (count - 1)) / (draws * (draws - 1)))
