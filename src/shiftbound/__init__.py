"""Estimate and bound the error of a classifier on shifted, unlabelled data."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shiftbound._support.errors import InputError as InputError
    from shiftbound.bounds.theorems import adaptation_bound as adaptation_bound
    from shiftbound.bounds.theorems import certificate as certificate
    from shiftbound.evaluation.api import estimate as estimate
    from shiftbound.evaluation.api import estimate_from_predictions as estimate_from_predictions
    from shiftbound.evaluation.audit.audit import Audit as Audit
    from shiftbound.evaluation.audit.state import stored_intervals as stored_intervals
    from shiftbound.evaluation.estimate import Estimate as Estimate
    from shiftbound.evaluation.monitor import Monitor as Monitor
    from shiftbound.evaluation.predictions import Predictions as Predictions
    from shiftbound.measures.adaptability import adaptability as adaptability
    from shiftbound.measures.divergence import dependent_divergence as dependent_divergence
    from shiftbound.measures.divergence import independent_divergence as independent_divergence
    from shiftbound.measures.risk import risk as risk
    from shiftbound.networks.stack import Stack as Stack
    from shiftbound.pipeline.loading import load_study as load_study
    from shiftbound.settings.schedule import Schedule as Schedule
    from shiftbound.training.adaptation import AdaptationBatch as AdaptationBatch
    from shiftbound.training.gibbs import train_posterior as train_posterior
    from shiftbound.training.gibbs_dann import train_dann_posterior as train_dann_posterior
    from shiftbound.training.samples import Labelled as Labelled
    from shiftbound.training.samples import Unlabelled as Unlabelled
    from shiftbound.training.supervised import train_classifier as train_classifier

# Each is imported on first use, so that importing the package costs nothing.
_MODULES = {
    "AdaptationBatch": "training.adaptation",
    "Audit": "evaluation.audit.audit",
    "Estimate": "evaluation.estimate",
    "InputError": "_support.errors",
    "Labelled": "training.samples",
    "Monitor": "evaluation.monitor",
    "Predictions": "evaluation.predictions",
    "Schedule": "settings.schedule",
    "Stack": "networks.stack",
    "Unlabelled": "training.samples",
    "adaptability": "measures.adaptability",
    "adaptation_bound": "bounds.theorems",
    "certificate": "bounds.theorems",
    "dependent_divergence": "measures.divergence",
    "estimate": "evaluation.api",
    "estimate_from_predictions": "evaluation.api",
    "independent_divergence": "measures.divergence",
    "load_study": "pipeline.loading",
    "risk": "measures.risk",
    "stored_intervals": "evaluation.audit.state",
    "train_classifier": "training.supervised",
    "train_dann_posterior": "training.gibbs_dann",
    "train_posterior": "training.gibbs",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'shiftbound' has no attribute '{name}'")
    return getattr(importlib.import_module(f"shiftbound.{_MODULES[name]}"), name)
