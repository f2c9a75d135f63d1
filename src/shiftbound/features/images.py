"""Pooled features of a pretrained image model, ResNet-50 by default."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn

from shiftbound._support.hardware import resolve_precision
from shiftbound._support.progress import report_rows
from shiftbound._support.read_ahead import mapped_ahead
from shiftbound._support.signatures import signature_of
from shiftbound.data.domain import Items
from shiftbound.data.pictures import decode
from shiftbound.features.pooling import pooled
from shiftbound.features.pretrained import load_pretrained
from shiftbound.features.weights import weights_folder
from shiftbound.settings.encoders import Pooling

_Preprocess = Callable[[list[Image.Image]], Tensor]


def encode_files(paths: Sequence[Path], weights: str) -> NDArray[np.float32]:
    """On the CPU, with the model of this name or folder."""
    folder, precision = weights_folder(weights, "--weights"), resolve_precision("auto", "cpu")
    return encode(paths, folder, precision=precision)["features"]


def encode(
    items: Items | Sequence[Path],
    weights: Path,
    image_size: int | None = None,
    device: str = "cpu",
    precision: str = "float32",
    pooling: Pooling | None = None,
) -> dict[str, NDArray[np.float32]]:
    """Encode in batches, decoding each image only when its turn comes.

    `weights` is a transformers folder, or torchvision's IMAGENET1K_V1 file. The preprocessing is
    the weights' own; `image_size` replaces the side of the crop.
    """
    load = _transformers_model if weights.is_dir() else _torchvision_model
    model, preprocess = load(weights, image_size)
    _fold_batch_norms(model.eval())
    dtype = getattr(torch, precision)
    model.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    # On a CPU, small batches stay in its cache. Under 16, torch takes a slower 1x1 convolution.
    batch_size = 16 if device == "cpu" else 128
    features = []
    batches = (items[start : start + batch_size] for start in range(0, len(items), batch_size))

    def prepared(batch: Items | Sequence[Path]) -> Tensor:
        return preprocess([_picture(item) for item in batch])

    # A GPU encodes far faster than one core decodes. On a CPU, the other cores have their own jobs.
    decoded = map(prepared, batches) if device == "cpu" else mapped_ahead(prepared, batches)
    with torch.inference_mode():
        for pixels in decoded:
            output = model(pixels.to(device, dtype, memory_format=torch.channels_last))
            features.append(pooled(output, pooling or _own_pooling(output), weights).cpu())
            report_rows(len(pixels), len(items))
    return {"features": torch.cat(features).numpy()}


def _own_pooling(output: Any) -> Pooling:
    """A transformer with no trained pooler is read at its first token, as its classifier is."""
    if isinstance(getattr(output, "pooler_output", output), Tensor):
        return "pooler"
    return "cls" if output.last_hidden_state.dim() == 3 else "mean"


def _picture(item: Path | bytes | NDArray[np.generic]) -> Image.Image:
    if isinstance(item, Path):
        return decode(item.read_bytes(), str(item))
    if isinstance(item, bytes):
        return decode(item)
    planes = np.clip(item, 0, 255).astype(np.uint8)
    return Image.fromarray(planes.transpose(1, 2, 0).squeeze()).convert("RGB")


def _transformers_model(folder: Path, image_size: int | None) -> tuple[nn.Module, _Preprocess]:
    from transformers import AutoImageProcessor

    processor = AutoImageProcessor.from_pretrained(folder)
    sizes = {
        name: {side: image_size for side, length in dict(size).items() if length}
        for name in ("size", "crop_size")
        if image_size and (size := getattr(processor, name, None))
    }

    def preprocess(pictures: list[Image.Image]) -> Tensor:
        pixels: Tensor = processor(pictures, return_tensors="pt", **sizes)["pixel_values"]
        return pixels

    model = load_pretrained(folder)
    model = getattr(model, "vision_model", model)  # CLIP and its kin also have a text model
    if image_size and "interpolate_pos_encoding" in signature_of(model.forward).parameters:
        model.forward = partial(model.forward, interpolate_pos_encoding=True)
    return model, preprocess


def _torchvision_model(file: Path, image_size: int | None) -> tuple[nn.Module, _Preprocess]:
    from torchvision.models import ResNet50_Weights, resnet50

    model = resnet50()
    model.load_state_dict(torch.load(file, weights_only=True))
    model.fc = nn.Identity()
    side = image_size or 224
    transform = ResNet50_Weights.IMAGENET1K_V1.transforms(crop_size=side, resize_size=side * 8 // 7)
    return model, lambda pictures: torch.stack([transform(picture) for picture in pictures])


def _fold_batch_norms(model: nn.Module) -> None:
    """Merge each batch norm of a transformers ResNet into the convolution before it."""
    for block in list(model.modules()):
        if type(block).__name__ in ("ResNetConvLayer", "ResNetShortCut"):
            convolution, norm = block.convolution, block.normalization
            assert isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
            block.convolution = nn.utils.fuse_conv_bn_eval(convolution, norm)
            block.normalization = nn.Identity()
        activation = getattr(block, "activation", None)
        if type(block).__name__.startswith("ResNet") and isinstance(activation, nn.ReLU):
            activation.inplace = True
