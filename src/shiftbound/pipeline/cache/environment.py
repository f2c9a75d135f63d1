"""The versions that compute a result. They are recorded with it, and enter no key."""

import importlib.metadata
import platform
from functools import cache

_PACKAGES = (
    "shiftbound",
    "torch",
    "torchvision",
    "transformers",
    "numpy",
    "scipy",
    "scikit-learn",
    "pandas",
)


@cache
def versions() -> dict[str, str]:
    """Of Python, and of those libraries that are installed: a conda job has no shiftbound."""
    found = {"python": platform.python_version()}
    for name in _PACKAGES:
        for distribution in importlib.metadata.distributions(name=name):
            found.setdefault(name, distribution.version)
    return found
