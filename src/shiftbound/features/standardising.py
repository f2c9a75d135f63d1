"""Column scaling fitted on a source."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FITTED_ROWS = 5000
_TRIMMED_SHARE = 0.01
_LINEAR_RANGE = 4.0


class Standardiser:
    """Centres and scales each column, by one rule for tables, pixels, counts and embeddings.

    A column is centred on the source's median, which also fills its gaps. Its unit is the root
    mean square distance from the median *of the values that differ from it*, with the largest 1%
    capped. For a continuous column that is about the standard deviation. For a pixel that is
    nearly always blank it is the usual amount of ink, so faint noise stays faint. Beyond four
    units the scale is logarithmic: order is kept, and no single cell can dominate.

    Parameters
    ----------
    source : ndarray of shape (rows, columns)
        The rows to fit on. Values that are not finite are gaps.
    columns : int, optional
        Scale only this many leading columns. The default is all.

    Examples
    --------
    >>> scale = Standardiser(np.array([[1.0], [3.0], [5.0]]))
    >>> scale(np.array([[5.0], [np.nan]])).ravel().tolist()
    [1.0, 0.0]
    """

    def __init__(self, source: NDArray[Any], columns: int | None = None) -> None:
        sample = source[:: math.ceil(len(source) / _FITTED_ROWS), :columns]
        fitted = [_centre_and_unit(column) for column in np.ascontiguousarray(sample.T)]
        self._centre, self._unit = np.array(fitted).reshape(-1, 2).T

    def __call__(self, rows: NDArray[Any]) -> NDArray[np.float32]:
        """The rows as finite float32 numbers."""
        count = len(self._centre)
        # Wider inputs keep their precision until they are centred: a timestamp would lose it.
        precision = np.result_type(rows.dtype, np.float32)
        with np.errstate(over="ignore"):
            scaled = rows[:, :count] - self._centre.astype(precision)
            scaled /= self._unit.astype(precision)
        scaled[~np.isfinite(scaled)] = 0
        far = np.abs(scaled) > _LINEAR_RANGE
        excess = np.log1p(np.abs(scaled[far]) - _LINEAR_RANGE) / _LINEAR_RANGE
        scaled[far] = np.copysign(_LINEAR_RANGE + excess, scaled[far])
        if count < rows.shape[1]:
            scaled = np.hstack([scaled, np.nan_to_num(rows[:, count:], posinf=0, neginf=0)])
        return np.asarray(scaled, np.float32)


def _centre_and_unit(column: NDArray[Any]) -> tuple[float, float]:
    values = np.sort(column[np.isfinite(column)]).astype(float)
    centre = float(values[len(values) // 2]) if len(values) else 0.0
    distances = np.abs(values[values != centre] - centre)
    if not len(distances):
        return centre, max(abs(centre), 1.0)
    rank = int((1 - _TRIMMED_SHARE) * (len(distances) - 1))
    cap = np.partition(distances, rank)[rank]
    return centre, float(cap * np.sqrt(np.mean((np.minimum(distances, cap) / cap) ** 2)))
