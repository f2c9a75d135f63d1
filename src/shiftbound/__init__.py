"""Estimate and bound the error of a classifier on shifted, unlabelled data."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shiftbound.errors import InputError as InputError
    from shiftbound.user.api import estimate as estimate
    from shiftbound.user.api import estimate_from_predictions as estimate_from_predictions
    from shiftbound.user.estimate import Estimate as Estimate
    from shiftbound.user.predictions import Predictions as Predictions

# Each is imported on first use, so that importing the package costs nothing.
_MODULES = {
    "Estimate": "user.estimate",
    "InputError": "errors",
    "Predictions": "user.predictions",
    "estimate": "user.api",
    "estimate_from_predictions": "user.api",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'shiftbound' has no attribute '{name}'")
    return getattr(importlib.import_module(f"shiftbound.{_MODULES[name]}"), name)
