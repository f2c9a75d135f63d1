"""Target rows that may be copies, and so may not be independent draws.

A row that equals another may be a copy of it, or the same by chance, and the data cannot say
which. Counting each such row as a mistake is valid either way: an independent row in its place
could not have done worse.
"""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def repeated_rows(source: NDArray[Any], target: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark each target row whose inputs equal those of a source row or of an earlier target row.

    Parameters
    ----------
    source, target
        Inputs of one dtype, with one row along the first axis.

    Returns
    -------
    ndarray of bool
        One entry per target row.

    Examples
    --------
    >>> repeated_rows(np.array([[1.0]]), np.array([[2.0], [1.0], [2.0]])).tolist()
    [False, True, True]
    """
    seen, repeated = set(map(_digest, source)), []
    for digest in map(_digest, target):
        repeated.append(digest in seen)
        seen.add(digest)
    return np.array(repeated, bool)


def _digest(row: NDArray[Any]) -> bytes:
    # Adding 0 turns -0.0 into 0.0, which has other bytes.
    return hashlib.sha256((row + 0).tobytes()).digest()
