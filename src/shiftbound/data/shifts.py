"""Synthetic shifts of digit images. Each keeps the order of the rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shiftbound.data.domain import Domain

PIXEL_MEAN, PIXEL_SD = 0.1307, 0.3081
_Pixels = NDArray[Any]


def shifted(domain: Domain, shift: str, seed: int) -> Domain:
    """The domain with each image rotated, noised, blended with a photo, or replaced at random."""
    generator = np.random.default_rng(seed)
    result = replace(domain, items=_SHIFTS[shift](np.asarray(domain.items), generator))
    if shift == "random":
        return replace(result, labels=generator.integers(len(domain.classes), size=len(domain)))
    return result


def _rotated(pixels: _Pixels, generator: np.random.Generator) -> _Pixels:
    angles = generator.uniform(0, 360, len(pixels))
    return np.array(
        [
            [Image.fromarray(plane).rotate(angle, Image.Resampling.BILINEAR) for plane in image]
            for image, angle in zip(pixels, angles, strict=True)
        ]
    )


def _noisy(pixels: _Pixels, generator: np.random.Generator) -> _Pixels:
    # The noise has an SD of PIXEL_SD after normalising, and is not clipped.
    noise = generator.standard_normal((len(pixels), 1, *pixels.shape[2:]), np.float32)
    return np.asarray(pixels + noise * (255 * PIXEL_SD * PIXEL_SD), np.float32)


def _blended(pixels: _Pixels, generator: np.random.Generator) -> _Pixels:
    """The recipe of MNIST-M, with patches of scikit-learn's two sample photos."""
    from sklearn.datasets import load_sample_images

    photos = np.stack(load_sample_images().images)
    patches = np.lib.stride_tricks.sliding_window_view(photos, pixels.shape[2:], axis=(1, 2))
    chosen = tuple(generator.integers(size, size=len(pixels)) for size in patches.shape[:3])
    return np.asarray(np.abs(patches[chosen].astype(np.int16) - pixels), np.uint8)


def _random(pixels: _Pixels, generator: np.random.Generator) -> _Pixels:
    return generator.integers(256, size=(len(pixels), 1, *pixels.shape[2:]), dtype=np.uint8)


_SHIFTS: dict[str, Callable[[_Pixels, np.random.Generator], _Pixels]] = {
    "rotated": _rotated,
    "noisy": _noisy,
    "blended": _blended,
    "random": _random,
}
