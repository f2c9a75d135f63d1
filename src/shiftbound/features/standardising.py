"""Column scaling fitted on a source."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_FITTED_ROWS, _LIMIT = 5000, 6


class Standardiser:
    """Fills gaps with the source's mean, and brings the first `columns` columns to SD 1.

    By default that is all of them if they are few or one dominates, and otherwise none: pixels and
    embeddings share one unit, and scaling would only raise their noise.
    """

    def __init__(self, source: NDArray[Any], columns: int | None = None) -> None:
        rows = np.ma.masked_invalid(source[:: -(-len(source) // _FITTED_ROWS)])
        self._mean = rows.mean(0).filled(0).astype(np.float32)
        spread = rows.std(0).filled(0)
        if columns is None:
            mixed = len(spread) < 100 or spread.max() ** 2 > 0.1 * np.square(spread).sum()
            columns = len(spread) if mixed else 0
        constant = spread <= 1e-6 * np.abs(self._mean)
        self._scale = np.where(constant, np.maximum(np.abs(self._mean), 1), spread)[
            :columns
        ].astype(np.float32)

    def __call__(self, rows: NDArray[Any]) -> NDArray[np.float32]:
        rows = np.where(np.isfinite(rows), rows, self._mean).astype(np.float32, copy=False)
        scaled = rows[:, : len(self._scale)]
        scaled -= self._mean[: len(self._scale)]
        np.clip(scaled / self._scale, -_LIMIT, _LIMIT, out=scaled)
        return rows
