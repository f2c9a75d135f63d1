"""Matrix multiplications: their precision, and the cheapest way to a Gram matrix."""

import torch
from torch import Tensor
from torch.nn import functional as F

_GRAM_BLOCK = 256
_SPARSE_SHARE = 0.05


def product_dtype(like: Tensor) -> torch.dtype:
    """That of autocast if it is on for the tensor's device, else the tensor's own."""
    device = like.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else like.dtype


def gram(rows: Tensor) -> Tensor:
    """`rows @ rows.T`. It is symmetric, so only the blocks from the diagonal on are multiplied."""
    if rows.is_cpu and rows.dtype == torch.float32 and _is_sparse(rows):
        return _sparse_gram(rows)
    matrix = rows.new_empty(len(rows), len(rows))
    for start in range(0, len(rows), _GRAM_BLOCK):
        block = slice(start, start + _GRAM_BLOCK)
        products = rows[block] @ rows[start:].T
        matrix[block, start:], matrix[start:, block] = products, products.T
    return matrix


def _is_sparse(rows: Tensor) -> bool:
    sample = rows[::16]  # counting them all would take a third as long as the dense product
    return bool(sample.count_nonzero() <= _SPARSE_SHARE * sample.numel())


def _sparse_gram(rows: Tensor) -> Tensor:
    """For counts of words, say: each row of it is a weighted sum of a few columns."""
    row, column = rows.nonzero().T.contiguous()
    starts, columns = torch.searchsorted(row, torch.arange(len(rows))), rows.T.contiguous()
    return F.embedding_bag(
        column, columns, starts, mode="sum", per_sample_weights=rows[row, column]
    )
