"""Labels of any type, matched to a model's classes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shiftbound._support.errors import InputError

MAX_CLASSES = 2000


def canonical(label: object) -> str:
    """One spelling for labels that differ only in case or spaces, or as 1, 1.0 and True do."""
    text = " ".join((label.decode() if isinstance(label, bytes) else str(label)).split()).casefold()
    text = {"true": "1", "false": "0"}.get(text, text)
    whole, point, zeros = text.partition(".")
    return whole if point and whole.lstrip("-").isdigit() and not zeros.strip("0") else text


def distinct(labels: Iterable[Any]) -> list[Any]:
    """One label of each class, in scikit-learn's order: numbers by value, text by alphabet."""
    values = pd.Series(labels).dropna().value_counts(sort=True).index  # commonest spelling first
    found = list({canonical(label): label for label in reversed(values)}.values())
    if len(found) > MAX_CLASSES:
        raise InputError(f"The labels have {len(found):,} classes; the limit is {MAX_CLASSES:,}.")
    numeric = all(canonical(label).lstrip("-").isdigit() for label in found)
    return sorted(
        found,
        key=(lambda label: int(canonical(label)))
        if numeric
        else (lambda label: str(label).strip()),
    )


class Classes:
    """The model's classes in the order of its outputs, then any others that the labels hold."""

    def __init__(self, names: Sequence[Any]) -> None:
        self.names = list(names)

    def indices(self, labels: Any, name: str) -> NDArray[np.int64]:
        """Rows in messages are counted as the index of `labels` counts them."""
        series = labels if isinstance(labels, pd.Series) else pd.Series(labels)
        codes, values = pd.factorize(series)
        blank = (codes < 0) | np.isin(
            codes, [i for i, value in enumerate(values) if not canonical(value)]
        )
        if blank.any():
            raise InputError(
                f"{name} has no value in row {series.index[blank][0]}. Fill or remove it."
            )
        exact = {label: index for index, label in enumerate(self.names)}
        loose = {canonical(label): index for index, label in enumerate(self.names)}
        for value in values:
            if canonical(value) not in loose:
                loose[canonical(value)] = len(self.names)
                self.names.append(value)
        if len(self.names) > MAX_CLASSES:
            raise InputError(
                f"{name} has over {MAX_CLASSES:,} different values, the limit for classes."
            )
        found = [exact.get(value, loose[canonical(value)]) for value in values]
        return np.asarray(np.array(found, np.int64)[codes])
