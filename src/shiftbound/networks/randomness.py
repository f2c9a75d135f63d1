"""Seeded randomness that leaves the caller's generators as they were."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

# Row b holds the bits of the byte b, doubled: eight entries of a dropout mask.
_MASKS = 2.0 * (torch.arange(256).unsqueeze(1) >> torch.arange(8) & 1)


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    gpus = [device] if device and device.type == "cuda" else []
    with torch.random.fork_rng(gpus, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield


def half_dropout_mask(size: int, dtype: torch.dtype = torch.float32) -> Tensor:
    """`size` fair coin flips as 0 or 2, at one random bit each."""
    words = torch.empty(-(-size // 64), dtype=torch.int64).random_(-(2**63), None)
    return _MASKS.to(dtype).index_select(0, words.view(torch.uint8).int()).view(-1)[:size]
