"""The digit CNN of Sicilia et al."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from shiftbound.networks.convolution import Conv3x3
from shiftbound.networks.network import Network
from shiftbound.networks.products import product_dtype


class RowBlocks(nn.Sequential):
    """Layers that treat rows independently, run on a few at a time to stay in a CPU's cache."""

    def forward(self, input: Tensor) -> Tensor:
        layers: Callable[[Tensor], Tensor] = super().forward
        blocks = input.split(64 // product_dtype(input).itemsize) if input.is_cpu else [input]
        return torch.cat([layers(block) for block in blocks])


def cnn(input_shape: Sequence[int], classes: int) -> Network:
    """Two 3x3 convolutions and a pooling | two linear layers with nothing between them."""
    channels, height, width = input_shape
    # Pooling before the ReLU gives the same function for a quarter of the work.
    encoder = RowBlocks(
        Conv3x3(channels, 32),
        nn.ReLU(inplace=True),
        Conv3x3(32, 64, pool=2),
        nn.Flatten(),
        nn.ReLU(),
    )
    latent = 64 * ((height - 4) // 2) * ((width - 4) // 2)
    return Network([encoder], [nn.Linear(latent, 128), nn.Linear(128, classes)])
