"""The precision of matrix products, and the library that computes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import Tensor

from shiftbound._support.hardware import cpu_flags


def product_dtype(like: Tensor) -> torch.dtype:
    """That of autocast if it is on for the tensor's device, else the tensor's own."""
    device = like.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else like.dtype


@contextmanager
def fast_float32() -> Iterator[None]:
    """Send float32 products to oneDNN where that is exact. On AMD it has twice MKL's speed."""
    with _float32_products("bf16" if _onednn_keeps_float32() else None):
        yield


@contextmanager
def _float32_products(mode: str | None) -> Iterator[None]:
    settings = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before = settings.fp32_precision
    settings.fp32_precision = mode or before
    try:
        yield
    finally:
        settings.fp32_precision = before


@cache
def _onednn_keeps_float32() -> bool:
    """Allowing bfloat16 is the only way to reach oneDNN, which takes up the offer only with AMX."""
    if "avx512_bf16" not in cpu_flags() or "amx_bf16" in cpu_flags():
        return False
    with _float32_products("bf16"), torch.autocast("cpu", enabled=False):
        fine = torch.full((256, 256), 1 + 2**-20, dtype=torch.float32, device="cpu")
        return torch.equal(fine @ torch.eye(256, out=torch.empty_like(fine)), fine)
