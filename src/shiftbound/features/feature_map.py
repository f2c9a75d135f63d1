"""The matrix on which estimators compare a source with a target."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from shiftbound.features.standardising import Standardiser
from shiftbound.features.tabular import numeric_columns, token_weights, tokens

MAX_COLUMNS = 4096
_FITTED_ROWS = 5000
_MAX_CATEGORIES, _MAX_TOKENS, _LEAST_OCCURRENCES = 64, 2048, 2


class FeatureMap:
    """Fitted on the source, it turns rows into a finite, scaled, dense matrix.

    Numbers are scaled by `Standardiser`, and a column with gaps in the source gets a second that
    marks them. A category or a text gets one column for each of its commonest values or words,
    and one for new values if the source has no rare ones. Of more than 4,096 numeric columns,
    those that vary most are kept.

    Parameters
    ----------
    source : ndarray, sparse array or DataFrame
        Two-dimensional. A frame's columns are numeric (NaN is missing), `category`, or `str` for
        free text. Later rows must have the same columns in the same order.

    Attributes
    ----------
    width : int
        The number of output columns.
    columns : list
        For each output column, the name or index of the input column that it came from.

    Examples
    --------
    >>> source = pd.DataFrame({"age": [20.0, 30, 40], "job": pd.Categorical(["a", "a", "b"])})
    >>> FeatureMap(source).columns
    ['age', 'job', 'job']
    """

    def __init__(self, source: Any) -> None:
        rows, width = source.shape
        is_frame = isinstance(source, pd.DataFrame)
        self._numeric = numeric_columns(source) if is_frame else np.arange(width)
        others = np.setdiff1d(np.arange(width), self._numeric)
        chosen = np.sort(np.random.default_rng(0).permutation(rows)[:_FITTED_ROWS])
        sample = source.iloc[chosen] if is_frame else source[chosen]
        if len(self._numeric) > MAX_COLUMNS:
            variance = _variance(sample if sparse.issparse(sample) else self._numbers(sample))
            count = min(MAX_COLUMNS, max(1, np.count_nonzero(variance)))
            self._numeric = self._numeric[np.sort(np.argsort(-variance, kind="stable")[:count])]
        numbers = self._numbers(sample)
        self._standardise = Standardiser(numbers)
        self._with_gaps = np.flatnonzero(~np.isfinite(numbers).all(0))
        self._vocabularies = {
            int(position): _vocabulary(source.iloc[:, position], _MAX_TOKENS // len(others))
            for position in others
        }
        origins = [*self._numeric, *self._numeric[self._with_gaps]]
        for position, (vocabulary, _) in self._vocabularies.items():
            origins += [position] * (len(vocabulary) + 1)
        self.columns: list[Hashable] = [source.columns[i] if is_frame else int(i) for i in origins]
        self.width = len(origins)

    def __call__(self, rows: Any) -> NDArray[np.float32]:
        """The features of a block of rows, of shape (rows, `width`)."""
        numbers = self._numbers(rows)
        matrix = np.zeros((len(numbers), self.width), np.float32)
        start = len(self._numeric) + len(self._with_gaps)
        matrix[:, : len(self._numeric)] = self._standardise(numbers)
        matrix[:, len(self._numeric) : start] = ~np.isfinite(numbers[:, self._with_gaps])
        for position, (vocabulary, is_complete) in self._vocabularies.items():
            owners, codes, distinct = tokens(rows.iloc[:, position])
            # An unknown token has the index -1, and so takes the first column.
            places = start + 1 + vocabulary.get_indexer(distinct)
            matrix[owners, places[codes]] = token_weights(owners)
            # Rare tokens are unknown more often in new rows than in the rows that chose the
            # vocabulary, which would look like a shift.
            matrix[:, start] *= is_complete
            start += len(vocabulary) + 1
        return matrix

    def _numbers(self, rows: Any) -> NDArray[Any]:
        if isinstance(rows, pd.DataFrame):
            return np.asarray(rows.iloc[:, self._numeric].to_numpy(float, na_value=np.nan))
        kept = rows if len(self._numeric) == rows.shape[1] else rows[:, self._numeric]
        return np.asarray(kept.toarray() if sparse.issparse(kept) else kept)


def _vocabulary(column: pd.Series, most: int) -> tuple[pd.Index, bool]:
    """The commonest tokens, and whether those are all. Ties go by first appearance."""
    _, codes, distinct = tokens(column)
    counts = np.bincount(codes)
    if isinstance(column.dtype, pd.CategoricalDtype):
        most = min(most, _MAX_CATEGORIES)
    commonest = np.argsort(-counts, kind="stable")[: max(most, 1)]
    kept = commonest[counts[commonest] >= _LEAST_OCCURRENCES]
    return distinct[kept], len(kept) == len(distinct)


def _variance(rows: Any) -> NDArray[Any]:
    if sparse.issparse(rows):
        rows = sparse.csr_array(rows, dtype=float)
        return np.asarray(np.nan_to_num((rows * rows).mean(0) - rows.mean(0) ** 2))
    return np.asarray(np.nan_to_num(rows, posinf=0, neginf=0).var(0))
