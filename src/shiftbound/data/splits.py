"""Seeded splits. They never depend on labels."""

import numpy as np
from numpy.typing import NDArray

from shiftbound._support.errors import InputError

_Rows = NDArray[np.int64]


def split_rows(
    rows: int, share: float, seed: int, groups: _Rows | None = None
) -> tuple[_Rows, _Rows]:
    """Two disjoint random sets of rows, the first with `share` of them, neither empty.

    With a group for each row, no group is divided, and the share is as near as that allows.
    """
    generator = np.random.default_rng(seed)
    order = generator.permutation(rows)
    if groups is None:
        cut = min(max(round(rows * share), 1), rows - 1)
        return order[:cut], order[cut:]
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError(
            "group_column: rows that must be split are all of one group. Each domain needs several."
        )
    turns = generator.permutation(len(sizes))
    last = np.abs(sizes[turns].cumsum()[:-1] - share * rows).argmin()
    in_first = np.isin(members[order], turns[: last + 1])
    return order[in_first], order[~in_first]
