"""Lemmas 3 and 4 of Chuang et al. 2020, for a finite set of check models on one sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ProxyTerms:
    """What `proxy_terms` returns."""

    proxy_risk: float
    """The largest disagreement of a check model with the candidate."""
    bias: float
    """The least error of a check model. Lemma 3: risk <= proxy_risk + bias."""
    worst_check_error: float
    """Lemma 4: |proxy_risk - risk| <= worst_check_error."""


def proxy_terms(
    candidate: NDArray[Any], check_models: NDArray[Any], labels: NDArray[Any]
) -> ProxyTerms:
    """How far disagreement with check models can be from a candidate's true error.

    The proxy risk is ``max_h mean(h != candidate)`` over the check models h. The true error is at
    most that plus the best check model's error, and within the worst one's error of it.

    Parameters
    ----------
    candidate : ndarray of shape (rows,)
        The classes that the assessed model predicts.
    check_models : ndarray of shape (models, rows)
        Those that each check model predicts.
    labels : ndarray of shape (rows,)
        The true classes.

    Returns
    -------
    ProxyTerms
        The proxy risk, and the least and the largest error of a check model.

    References
    ----------
    Chuang, Torralba and Jegelka, "Estimating Generalization under Distribution Shifts via
    Domain-Invariant Representations", ICML 2020, Lemmas 3 and 4.

    Examples
    --------
    >>> checks, labels = np.array([[0, 1, 1, 1], [0, 0, 0, 1]]), np.array([0, 1, 1, 1])
    >>> proxy_terms(np.array([0, 0, 1, 1]), checks, labels)
    ProxyTerms(proxy_risk=0.25, bias=0.0, worst_check_error=0.5)
    """
    errors = np.mean(check_models != labels, axis=1)
    disagreement = np.mean(check_models != candidate, axis=1)
    return ProxyTerms(float(disagreement.max()), float(errors.min()), float(errors.max()))
