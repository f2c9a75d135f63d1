"""Digit images as their own features, on a scale from 0 to 1."""

import numpy as np
from numpy.typing import NDArray

from shiftbound.data.domain import Items

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)[:, None, None]


def grey(items: Items) -> dict[str, NDArray[np.float32]]:
    pixels = np.asarray(items, np.float32) / np.float32(255)
    return {"features": pixels if pixels.shape[1] == 1 else (pixels * _LUMA).sum(1, keepdims=True)}


def colour(items: Items) -> dict[str, NDArray[np.float32]]:
    pixels = np.asarray(items, np.float32) / np.float32(255)
    return {"features": pixels.repeat(3 // pixels.shape[1], axis=1)}
