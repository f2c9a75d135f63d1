"""Input scaling without fitted statistics, so that no row influences another.

That keeps a prior trained on the source independent of the target.
"""

import numpy as np
from numpy.typing import NDArray

from shiftbound.data.shifts import PIXEL_MEAN, PIXEL_SD
from shiftbound.settings.base import Scaling


def scaled(features: NDArray[np.float32], scaling: Scaling) -> NDArray[np.float32]:
    """Normalised pixels, log counts, or rows of length sqrt(width)."""
    if scaling == "pixels":
        features = (features - np.float32(PIXEL_MEAN)) / np.float32(PIXEL_SD)
    elif scaling == "log":
        features = np.log1p(features)
    elif scaling == "length":
        root_mean_square = np.sqrt(np.square(features).mean(axis=1, keepdims=True))
        features = features / np.maximum(root_mean_square, np.float32(1e-12))
    return features
