"""Decoding and resizing of images."""

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from shiftbound._support.errors import InputError

SIDE = 28


def decode(content: bytes, name: str = "an image") -> Image.Image:
    """An upright RGB picture."""
    try:
        return ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} is not a readable image. Replace or remove it.") from error


def as_digit_pixels(pictures: Iterable[NDArray[Any]]) -> NDArray[np.uint8]:
    """Grey or RGB pictures on a 0-255 scale, as (rows, channels, 28, 28)."""
    resized = [
        Image.fromarray(np.rint(picture).astype(np.uint8)).resize(
            (SIDE, SIDE), Image.Resampling.BILINEAR
        )
        for picture in pictures
    ]
    pixels = np.array(resized, np.uint8).reshape(len(resized), SIDE, SIDE, -1)
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2))
