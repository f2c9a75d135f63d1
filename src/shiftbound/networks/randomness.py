"""Seeded randomness that leaves the caller's generators as they were."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

# Row b holds the bits of the byte b, doubled: eight entries of a dropout mask.
_MASKS = 2.0 * (torch.arange(256).unsqueeze(1) >> torch.arange(8) & 1)
_GOLDEN = 0x9E3779B97F4A7C15
_MIXES = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))


class Share(NamedTuple):
    """The members that one fit has in a stack of several, and that fit's own random stream."""

    fit: int
    members: int
    generator: torch.Generator


def own_noise(draw: Callable[..., Tensor], like: Tensor, shares: Sequence[Share]) -> Tensor:
    """From `torch.rand` or `torch.randn`, so that a fit gets the same in any company."""
    noise = torch.empty(like.shape, device=like.device)
    for share, part in zip(shares, noise.split([s.members for s in shares]), strict=True):
        draw(part.shape, generator=share.generator, out=part)
    return noise


def standard_normals(seeds: Sequence[int], size: int, device: torch.device) -> Tensor:
    """A row for each seed, made on the device."""
    if device.type != "cpu":
        return hashed_normals(torch.tensor(seeds, device=device), size)
    noise = torch.empty(len(seeds), size)
    for row, seed in zip(noise, seeds, strict=True):
        row.normal_(generator=torch.Generator().manual_seed(seed))
    return noise


def hashed_normals(seeds: Tensor, size: int) -> Tensor:
    """From SplitMix64 (Steele et al. 2014), which is a hash of a counter.

    Torch's own stream on a GPU depends on the card's number of processors. Jobs that share a
    posterior's draws may land on different cards.
    """
    bits = seeds[:, None] + _as_int64(_GOLDEN) * torch.arange(1, size + 1, device=seeds.device)
    for shift, factor in _MIXES:
        bits ^= (bits >> shift) & (2 ** (64 - shift) - 1)  # the mask drops copies of the sign bit
        bits *= _as_int64(factor)
    # The top 24 bits, which the hash's last step would leave alone, as a point in (-1, 1).
    uniform = ((bits >> 40).float() + 0.5) / 2**23
    return uniform.erfinv_().mul_(math.sqrt(2))


def _as_int64(unsigned: int) -> int:
    return unsigned - 2**64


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
    words = torch.empty(math.ceil(size / 64), dtype=torch.int64).random_(-(2**63), None)
    return _MASKS.to(dtype).index_select(0, words.view(torch.uint8).int()).view(-1)[:size]
