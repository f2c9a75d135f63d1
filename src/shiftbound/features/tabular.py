"""Features of a table with nothing fitted: its numbers, then its words and categories, hashed."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_BUCKETS = 2048
_BETWEEN_WORDS = r"[^\pL\pM\pN\p{So}_+#-]+"
_UNSPACED_SCRIPTS = r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])"


def table_features(frame: pd.DataFrame) -> tuple[NDArray[np.float32], int]:
    """Turn a table into a matrix in which no row affects another.

    Parameters
    ----------
    frame : DataFrame
        Each column is numeric (NaN is missing), `category`, or `str` for free text.

    Returns
    -------
    matrix : ndarray of float32
        The numeric columns as they are. If there are others, 2,048 buckets follow, into which
        categories and words are hashed with their column's position.
    numeric : int
        How many numeric columns the matrix starts with.

    Examples
    --------
    >>> matrix, numeric = table_features(pd.DataFrame({"age": [30.0], "note": ["Paid late"]}))
    >>> matrix.shape, numeric
    ((1, 2049), 1)
    """
    numeric = numeric_columns(frame)
    others = np.setdiff1d(np.arange(frame.shape[1]), numeric)
    matrix = np.zeros((len(frame), len(numeric) + (_BUCKETS if len(others) else 0)), np.float32)
    matrix[:, : len(numeric)] = frame.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    for position in others:
        rows, codes, distinct = tokens(frame.iloc[:, position])
        hashes = pd.util.hash_array(distinct.to_numpy(object), hash_key=f"{position:016d}")
        buckets = len(numeric) + (hashes % _BUCKETS).astype(np.intp)
        matrix[rows, buckets[codes]] += token_weights(rows)
    return matrix, len(numeric)


def numeric_columns(frame: pd.DataFrame) -> NDArray[np.intp]:
    """The positions of the columns that hold numbers."""
    return np.flatnonzero([pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes])


def tokens(column: pd.Series) -> tuple[NDArray[Any], NDArray[Any], pd.Index]:
    """Each row's category, or its distinct words. A blank cell has the empty token.

    Returns
    -------
    rows, codes : ndarray of int
        One entry for each token of each row: the row, and the token's place in `distinct`.
    distinct : Index of str
        The tokens, in order of first appearance.
    """
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, levels = pd.factorize(column.cat.codes.to_numpy())
        names = np.append(column.cat.categories.astype("str").to_numpy(object), "")[levels]
        merged, distinct = pd.factorize(names)
        return np.arange(len(column)), merged[codes], pd.Index(distinct, dtype="str")
    text = pc.utf8_lower(pa.array(column.astype("str").fillna(""), pa.large_string()))
    text = pc.replace_substring_regex(text, _UNSPACED_SCRIPTS, r" \1 ")
    text = pc.utf8_trim(pc.replace_substring_regex(text, _BETWEEN_WORDS, " "), " ")
    words = pc.split_pattern(text, " ")
    rows = np.repeat(np.arange(len(column)), pc.list_value_length(words).to_numpy())
    codes, distinct = pd.factorize(pd.array(pc.list_flatten(words), dtype="str"))
    rows, codes = np.divmod(pd.unique(rows * len(distinct) + codes), len(distinct))
    return rows, codes, pd.Index(distinct)


def token_weights(rows: NDArray[Any]) -> NDArray[np.float32]:
    """Give each row length 1, so that two categories lie as far apart as two scaled numbers."""
    return np.asarray(np.bincount(rows)[rows] ** -0.5, np.float32)
