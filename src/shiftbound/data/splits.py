"""Seeded splits. They depend on the number of rows alone, never on labels."""

import numpy as np
from numpy.typing import NDArray


def split_rows(rows: int, share: float, seed: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Two disjoint random sets of rows, the first with `share` of them, neither empty."""
    order = np.random.default_rng(seed).permutation(rows)
    cut = min(max(round(rows * share), 1), rows - 1)
    return order[:cut], order[cut:]
