"""Counts of the commonest n-grams, from rows of `ngram:count` entries."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray


def commonest(rows: Iterable[bytes], size: int) -> list[str]:
    """The `size` n-grams with the highest total count. Ties go by alphabet."""
    totals: Counter[str] = Counter()
    for row in rows:
        for ngram, times in _entries(row):
            totals[ngram] += times
    return sorted(totals, key=lambda ngram: (-totals[ngram], ngram))[:size]


def count(items: Sequence[bytes], vocabulary: Sequence[str]) -> dict[str, NDArray[np.float32]]:
    """One column per n-gram of the vocabulary, and a last one for all the others."""
    columns = {ngram: column for column, ngram in enumerate(vocabulary)}
    counts = np.zeros((len(items), len(vocabulary) + 1), np.float32)
    for row, item in zip(counts, items, strict=True):
        for ngram, times in _entries(item):
            row[columns.get(ngram, -1)] += times
    return {"features": counts}


def _entries(row: bytes) -> Iterator[tuple[str, int]]:
    for entry in row.split():
        ngram, _, times = entry.rpartition(b":")
        yield ngram.decode(), int(times)
