"""A 3x3 convolution for small images that needs fewer multiplications in float32 on a CPU.

It is Winograd's F(4x4, 3x3) (Lavin and Gray 2016): 36 products per 4x4 tile of outputs in place
of 144. Every step is a matrix product, so it runs at the speed of the BLAS.
"""

import math
from functools import cache
from typing import Any, Literal

import torch
from torch import Tensor

from shiftbound.networks.channels_last import Convolution, max_pool

_DATA = torch.tensor(
    [
        [4.0, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_FILTER = torch.tensor([[6.0, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]])
_OUTPUT = torch.tensor(
    [[1.0, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]
)
_FILTER_2D = torch.kron(_FILTER, _FILTER) / 24**2
_OUTPUT_2D = torch.kron(_OUTPUT, _OUTPUT)


class Conv3x3(Convolution):
    """The function and parameters of `nn.Conv2d` with a kernel of 3, then `nn.MaxPool2d(pool)`."""

    def __init__(
        self, inputs: int, outputs: int, padding: int = 0, pool: Literal[1, 2] = 1
    ) -> None:
        super().__init__(inputs, outputs, 3, padding=padding)
        self.margin, self.pool = padding, pool

    def forward(self, input: Tensor) -> Tensor:
        assert self.bias is not None
        if _winograd_pays(input):
            return by_winograd(input, self.weight, self.bias, self.margin, self.pool)
        outputs = super().forward(input)
        return max_pool(outputs) if self.pool == 2 else outputs


def _winograd_pays(images: Tensor) -> bool:
    """Not against AVX-512 or bfloat16, nor with so few channels that the transforms dominate."""
    in_float32 = images.is_cpu and not torch.is_autocast_enabled("cpu")
    return in_float32 and images.shape[1] > 3 and torch.backends.cpu.get_cpu_capability() == "AVX2"


def by_winograd(images: Tensor, weight: Tensor, bias: Tensor, margin: int, pool: int) -> Tensor:
    rows, channels, height, width = images.shape
    down, across = _tiling(height, margin), _tiling(width, margin).transpose(0, 1)
    tiles_down, tiles_across = down.shape[0], across.shape[1]
    tiles = images.permute(2, 3, 0, 1).reshape(1, height, -1)
    tiles = _Transform.apply(down.reshape(-1, height), tiles).view(6 * tiles_down, width, -1)
    tiles = _Transform.apply(across.reshape(-1, width), tiles).view(36 * tiles_down, -1, channels)
    filters = (_FILTER_2D @ weight.permute(2, 3, 1, 0).reshape(9, -1)).view(36, channels, -1)
    products = torch.bmm(tiles, filters.repeat(tiles_down, 1, 1))
    outputs: Tensor = _Transform.apply(_OUTPUT_2D, products.view(tiles_down, 36, -1))
    if pool == 2:  # within the tiles, which leaves a quarter as much to rearrange
        outputs = max_pool(outputs.view(tiles_down, 4, 4, -1).movedim(3, 1)).movedim(1, 3)
    side = 4 // pool
    outputs = outputs.view(tiles_down, side, side, tiles_across, rows, -1) + bias
    outputs = outputs.permute(4, 0, 1, 3, 2, 5)
    outputs = outputs.reshape(rows, side * tiles_down, side * tiles_across, -1).movedim(3, 1)
    wanted = [(size + 2 * margin - 2) // pool for size in (height, width)]
    return outputs if [*outputs.shape[2:]] == wanted else outputs[..., : wanted[0], : wanted[1]]


@cache
@torch.inference_mode(False)
def _tiling(size: int, margin: int) -> Tensor:
    """(tiles, 6, size): pads one axis, cuts it into overlapping tiles and transforms them."""
    tiles = math.ceil((size + 2 * margin - 2) / 4)
    matrix = torch.zeros(tiles, 6, 4 * tiles + 2)
    for tile in range(tiles):
        matrix[tile, :, 4 * tile : 4 * tile + 6] = _DATA
    return matrix[:, :, margin : margin + size].contiguous()


class _Transform(torch.autograd.Function):
    """A small constant matrix times each of a batch. The BLAS is slow on its lazy transpose."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, batch: Tensor) -> Tensor:
        context.matrix = matrix
        return torch.bmm(matrix.expand(len(batch), -1, -1), batch)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        transpose = context.matrix.T.contiguous()
        return None, torch.bmm(transpose.expand(len(gradients[0]), -1, -1), gradients[0])
