"""The raw rows of one domain, as readers return them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftbound._support.seeds import derive_seed

Items = NDArray[Any] | list[bytes]
"""Pixels as (rows, channels, 28, 28) uint8, or one image file or UTF-8 text per row."""


@dataclass(frozen=True)
class Domain:
    """The raw rows of one domain, as a reader returns them.

    Parameters
    ----------
    items : ndarray of shape (rows, channels, height, width), or list of bytes
        Pixels from 0 to 255, or one image file or UTF-8 text per row.
    labels : ndarray of int64
        Each row's index into `classes`.
    classes : tuple of str
        The classes' names. All the domains of a dataset must have the same.
    positions : ndarray of int64, optional
        The number by which predictions name each row. By default its place here, from 0.

    Examples
    --------
    >>> domain = Domain.named([b"good", b"bad", b"good"], ["yes", "no", "yes"], ["no", "yes"])
    >>> domain.labels.tolist(), domain.without_duplicates().first_positions.tolist()
    ([1, 0, 1], [0, 1])
    """

    items: Items
    labels: NDArray[np.int64]
    classes: tuple[str, ...]
    positions: NDArray[np.int64] | None = None

    @property
    def first_positions(self) -> NDArray[np.int64]:
        """Each row's place in the order in which the reader gave it."""
        return np.arange(len(self)) if self.positions is None else self.positions

    @classmethod
    def named(cls, items: Items, labels: Sequence[str], classes: Sequence[str]) -> Domain:
        """A domain whose labels are given by class name."""
        index = {name: position for position, name in enumerate(classes)}
        return cls(items, np.array([index[label] for label in labels], np.int64), tuple(classes))

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[np.int64]) -> Domain:
        items = [self.items[i] for i in rows] if isinstance(self.items, list) else self.items[rows]
        return Domain(items, self.labels[rows], self.classes, self.first_positions[rows])

    def without_duplicates(self) -> Domain:
        """Keep the first of equal rows, so that no row lands on both sides of a split."""
        first: dict[bytes, int] = {}
        for row, item in enumerate(self.items):
            first.setdefault(bytes(item), row)
        return self.take(np.array(list(first.values()), np.int64))

    def shuffled(self, max_rows: int | None) -> Domain:
        """A fixed random order, so that a row's place says nothing of its label."""
        order = np.random.default_rng(derive_seed("order")).permutation(len(self))
        return self.take(order[:max_rows])
