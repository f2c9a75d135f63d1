"""Estimate and bound the error of a classifier on shifted, unlabelled data."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shiftbound.bounds.theorems import adaptation_bound as adaptation_bound
    from shiftbound.bounds.theorems import certificate as certificate
    from shiftbound.errors import InputError as InputError
    from shiftbound.measures.adaptability import adaptability as adaptability
    from shiftbound.measures.divergence import dependent_divergence as dependent_divergence
    from shiftbound.measures.divergence import independent_divergence as independent_divergence
    from shiftbound.measures.risk import risk as risk
    from shiftbound.networks.stack import Stack as Stack
    from shiftbound.settings.schedule import Schedule as Schedule
    from shiftbound.training.gibbs import train_posterior as train_posterior
    from shiftbound.training.gibbs_dann import train_dann_posterior as train_dann_posterior
    from shiftbound.training.samples import Labelled as Labelled
    from shiftbound.training.samples import Unlabelled as Unlabelled
    from shiftbound.training.supervised import train_classifier as train_classifier
    from shiftbound.user.api import estimate as estimate
    from shiftbound.user.api import estimate_from_predictions as estimate_from_predictions
    from shiftbound.user.estimate import Estimate as Estimate
    from shiftbound.user.predictions import Predictions as Predictions

# Each is imported on first use, so that importing the package costs nothing.
_MODULES = {
    "Estimate": "user.estimate",
    "InputError": "errors",
    "Labelled": "training.samples",
    "Predictions": "user.predictions",
    "Schedule": "settings.schedule",
    "Stack": "networks.stack",
    "Unlabelled": "training.samples",
    "adaptability": "measures.adaptability",
    "adaptation_bound": "bounds.theorems",
    "certificate": "bounds.theorems",
    "dependent_divergence": "measures.divergence",
    "estimate": "user.api",
    "estimate_from_predictions": "user.api",
    "independent_divergence": "measures.divergence",
    "risk": "measures.risk",
    "train_classifier": "training.supervised",
    "train_dann_posterior": "training.gibbs_dann",
    "train_posterior": "training.gibbs",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'shiftbound' has no attribute '{name}'")
    return getattr(importlib.import_module(f"shiftbound.{_MODULES[name]}"), name)
