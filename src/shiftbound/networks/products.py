"""Matrix multiplications: their precision, and the cheapest way to a Gram matrix."""

import torch
from torch import Tensor

_GRAM_BLOCK = 256


def product_dtype(like: Tensor) -> torch.dtype:
    """That of autocast if it is on for the tensor's device, else the tensor's own."""
    device = like.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else like.dtype


def gram(rows: Tensor) -> Tensor:
    """`rows @ rows.T`. It is symmetric, so only the blocks from the diagonal on are multiplied."""
    matrix = rows.new_empty(len(rows), len(rows))
    for start in range(0, len(rows), _GRAM_BLOCK):
        block = slice(start, start + _GRAM_BLOCK)
        products = rows[block] @ rows[start:].T
        matrix[block, start:], matrix[start:, block] = products, products.T
    return matrix
