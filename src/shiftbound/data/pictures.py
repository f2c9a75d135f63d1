"""Decoding and resizing of images."""

import io
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shiftbound._support.errors import InputError

SIDE = 28
_ORIENTATION = 0x0112
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def decode(content: bytes, name: str = "an image") -> Image.Image:
    """An upright RGB picture of 8 bits."""
    try:
        picture = Image.open(io.BytesIO(content))
        picture.load()
        turn = _UPRIGHT.get(_orientation(picture))
        flat = _opaque(picture) if picture.mode[0] not in "IF" else _eight_bits(picture)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} is not a readable image. Replace or remove it.") from error
    return flat if turn is None else flat.transpose(turn)


def _orientation(picture: Image.Image) -> Any:
    """Pillow's `exif_transpose` also writes the tags back, and fails on any that is mistyped."""
    try:
        return picture.getexif().get(_ORIENTATION)
    except SyntaxError, ValueError, struct.error:  # a viewer, too, shows it as it is stored
        return None


def _eight_bits(picture: Image.Image) -> Image.Image:
    """Pillow would clip at 255. Integers are 16 bits deep, and floats run to 1 or to 255."""
    values = np.nan_to_num(np.asarray(picture, np.float32))
    brightest, tops = float(values.max()), (1, 255, 65535) if picture.mode == "F" else (65535,)
    white = next((top for top in tops if brightest <= top), brightest)
    return Image.fromarray(np.rint(values.clip(0) * (255 / white)).astype(np.uint8)).convert("RGB")


def _opaque(picture: Image.Image) -> Image.Image:
    """On white, as a viewer shows it; or on black, if what is drawn is itself nearly white."""
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    layers = picture.convert("RGBA")
    visible = np.asarray(layers.convert("L"))[np.asarray(layers.getchannel("A")) > 0]
    ground = "black" if visible.size and visible.min() > 200 else "white"
    return Image.alpha_composite(Image.new("RGBA", layers.size, ground), layers).convert("RGB")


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
