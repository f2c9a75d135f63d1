"""Which rows each step of a fit sees."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from shiftbound._support.seeds import derive_seed
from shiftbound.networks.randomness import Share

Order = list[NDArray[np.int64]]
"""For each sample, its rows in the order of one epoch."""


@dataclass(frozen=True)
class Batch:
    rows: tuple[Tensor, ...]
    """Indices into each of the samples: (rows,), or (members, rows) while several fits train."""
    members: Tensor
    """Which members are still training."""
    progress: float
    """From 0 at the first step towards 1 at the last."""
    shares: Sequence[Share]
    """The fits that those members belong to."""

    def of(self, values: Tensor) -> Tensor:
        """This batch's part of values shaped (members still training, rows)."""
        return values.gather(1, self.rows[0].expand(len(values), -1))


def epoch_orders(sizes: Sequence[int], seed: int) -> Iterator[Order]:
    """Later samples are cut or repeated to the length of the first."""
    generator = np.random.default_rng(derive_seed(seed, "order"))

    def shuffled(size: int) -> NDArray[np.int64]:
        passes = [generator.permutation(size) for _ in range(math.ceil(sizes[0] / size))]
        return np.concatenate(passes)[: sizes[0]]

    while True:
        yield [*map(shuffled, sizes)]


def cut_into_batches(
    orders: Sequence[Order], members: Sequence[int], batch_size: int, device: torch.device
) -> list[tuple[Tensor, ...]]:
    """The `rows` of an epoch's batches, from the order and the number of members of each fit."""
    # A last batch of one row, which batch norm refuses, joins the one before.
    cuts = list(range(batch_size, len(orders[0][0]) - 1, batch_size))
    samples = orders[0] if len(orders) == 1 else np.stack(orders, 1).repeat(members, 1)
    split = [torch.as_tensor(rows, device=device).tensor_split(cuts, -1) for rows in samples]
    return list(zip(*split, strict=True))
