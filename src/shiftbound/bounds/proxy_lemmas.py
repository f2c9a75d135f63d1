"""Lemmas 3 and 4 of Chuang et al. 2020, for a finite set of check models on one sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ProxyTerms:
    proxy_risk: float
    """The largest disagreement of a check model with the candidate."""
    bias: float
    """The least error of a check model. Lemma 3: risk <= proxy_risk + bias."""
    worst_check_error: float
    """Lemma 4: |proxy_risk - risk| <= worst_check_error."""


def proxy_terms(
    candidate: NDArray[Any], check_models: NDArray[Any], labels: NDArray[Any]
) -> ProxyTerms:
    """From predicted classes; `check_models` has one row per model."""
    errors = np.mean(check_models != labels, axis=1)
    disagreement = np.mean(check_models != candidate, axis=1)
    return ProxyTerms(float(disagreement.max()), float(errors.min()), float(errors.max()))
