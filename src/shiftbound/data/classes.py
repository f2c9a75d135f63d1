"""Labels of any type, matched to a model's classes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shiftbound._support.errors import InputError
from shiftbound._support.wording import quoted
from shiftbound.data.spellings import MISSING, exact_spelling, loose_spelling

MAX_CLASSES = 2000
BLANK, UNKNOWN = -1, -2
"""In place of an index: no label, and a label that is none of the classes."""
_MOST_SPELLINGS = 10 * MAX_CLASSES


class Classes:
    """The model's classes in the order of its outputs, then any others that the labels hold.

    A label matches the class that is spelt as it is, or else the only one that is spelt like it.
    `NA` and its kin are blanks, unless one is itself a class.
    """

    def __init__(self, names: Iterable[Any]) -> None:
        self.names = tuple(python_value(name) for name in names)
        if len(self.names) > MAX_CLASSES:
            raise InputError(f"There are {len(self):,} classes; the limit is {MAX_CLASSES:,}.")
        self._exact = {exact_spelling(name): index for index, name in enumerate(self.names)}
        if len(self._exact) < len(self.names):
            raise InputError(f"A class is named twice among {quoted(self.names, 20)}.")
        alike = Counter(map(loose_spelling, self.names))
        self._loose = {
            loose_spelling(name): index
            for index, name in enumerate(self.names)
            if alike[loose_spelling(name)] == 1
        }

    def __len__(self) -> int:
        return len(self.names)

    def index(self, label: object) -> int:
        """Or `BLANK`, or `UNKNOWN`."""
        label = python_value(label)
        if pd.isna(label):
            return BLANK
        found = self._exact.get(exact_spelling(label), self._loose.get(loose_spelling(label)))
        if found is not None:
            return found
        return BLANK if loose_spelling(label) in MISSING else UNKNOWN

    def indices(self, labels: pd.Series) -> NDArray[np.int64]:
        codes, values = pd.factorize(labels)
        return np.asarray(np.array([*map(self.index, values), BLANK], np.int64)[codes])

    def unknown(self, labels: pd.Series) -> pd.Series:
        """The labels that are neither a class nor blank."""
        return labels[self.indices(labels) == UNKNOWN]

    def extended(self, labels: pd.Series, where: str) -> Classes:
        """With the unknown labels as further classes."""
        others = classes_in(self.unknown(labels), where)
        return Classes([*self.names, *others.names]) if len(others) else self

    def complete_indices(self, labels: pd.Series, where: str) -> NDArray[np.int64]:
        """Of labels that must all be classes. Messages count rows as the index of `labels` does."""
        indices = self.indices(labels)
        if (blank := indices == BLANK).any():
            raise InputError(
                f"{where}: there is no value in row {labels.index[blank][0]}. Fill or remove it."
            )
        if len(unknown := labels[indices == UNKNOWN]):
            raise InputError(
                f"{where}: there is {quoted(unknown.unique(), 5)}"
                f" (first in row {unknown.index[0]}), but the classes are {quoted(self.names)}."
            )
        return indices

    def respellings(self, labels: pd.Series, where: str) -> Iterator[str]:
        """A note on the labels that were matched to a class with another spelling."""
        matched = {
            f"'{label}' as '{self.names[index]}'"
            for label in labels.dropna().unique()
            if (index := self.index(label)) >= 0 and exact_spelling(label) not in self._exact
        }
        if matched:
            yield f"{where}: took {', '.join(sorted(matched)[:4])}."


def classes_in(labels: pd.Series, where: str, apart: Collection[str] | None = None) -> Classes:
    """The classes that labels hold, in scikit-learn's order: numbers by value, text by alphabet.

    Like spellings, such as `a` and `A`, are one class unless both are in `apart`: the exact
    spellings that a model uses. With no model, they are two classes if both are common.
    """
    counts = labels.value_counts()
    if len(counts := counts[counts > 0]) > _MOST_SPELLINGS:
        raise _too_many(where, len(counts))
    alike: dict[str, Counter[str]] = defaultdict(Counter)
    written: dict[str, Any] = {}
    for label, count in counts.items():
        exact = exact_spelling(label)
        alike[loose_spelling(label)][exact] += count
        written.setdefault(exact, _tidy(label))
    names = []
    for key, spellings in alike.items():
        (commonest, most), *_ = spellings.most_common()
        if apart is None:
            kept = [name for name, count in spellings.items() if count >= max(5, most / 10)]
        else:
            kept = [name for name in spellings if name in apart]
        is_sign = key == "-" and "+" in alike
        if key not in MISSING or is_sign or (key and apart is not None and kept):
            names += [written[name] for name in kept or [commonest]]
    if len(names) > MAX_CLASSES:
        raise _too_many(where, len(names))
    return Classes(in_class_order(names))


def in_class_order(names: Iterable[Any]) -> list[Any]:
    names = sorted(names, key=exact_spelling)
    values = pd.to_numeric(pd.Series([*map(loose_spelling, names)], dtype=object), errors="coerce")
    if values.isna().any():
        return names
    return [names[place] for place in values.argsort(kind="stable")]


def spellings_of(values: pd.Series | None) -> set[str]:
    if values is None:
        return set()
    return {*map(exact_spelling, values.dropna().unique()[:_MOST_SPELLINGS])}


def _tidy(label: object) -> object:
    """Text without stray spaces, and "1" for "1.0". True stays True."""
    if not isinstance(label, str | bytes) or str(label).strip().casefold() in ("true", "false"):
        return label
    return exact_spelling(label)


def python_value(label: Any) -> Any:
    """A Python value in place of NumPy's or torch's."""
    return label.item() if hasattr(label, "item") else label


def _too_many(where: str, count: int) -> InputError:
    return InputError(
        f"{where}: there are {count:,} different values; the limit for classes is {MAX_CLASSES:,}."
    )
