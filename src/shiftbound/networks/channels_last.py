"""Layers that keep an image's channels last in memory, where they run up to four times as fast."""

import torch
from torch import Tensor, nn


class Convolution(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        return super().forward(_channels_last(input))


def max_pool(images: Tensor) -> Tensor:
    """Over 2x2 squares. A flattening after it would hand back a gradient in the slow layout."""
    pooled = nn.functional.max_pool2d(images, 2)
    if pooled.requires_grad:
        pooled.register_hook(_channels_last)
    return pooled


def _channels_last(images: Tensor) -> Tensor:
    return images.to(memory_format=torch.channels_last)
