"""What a model's columns of scores mean. It is settled on the source; each target is checked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.estimators.evidence import Array
from shiftbound.evaluation import scores as kinds
from shiftbound.evaluation.arrays import as_array, as_frame
from shiftbound.evaluation.scores import Kind

_CELLS_AT_ONCE, _SAMPLE_ROWS = 4_000_000, 2000
_SAY_WHICH = "Say what they are with score_kind= or --score-kind."


@dataclass(frozen=True)
class Scores:
    """One side's scores as they came, of shape (rows, columns), and how to read them."""

    values: Array
    row_names: pd.Index
    name: str
    kind: Kind = "probabilities"
    single: Literal["second", "first", "decision"] = "second"
    """Whose score a single column is."""
    scale: tuple[float, float] | None = None
    """The centre and the spread that make logits of a score on a scale of its own."""

    @classmethod
    def of(cls, given: Any, name: str) -> Scores:
        try:
            values = as_array(given)
            values = values if values.dtype.kind == "f" else values.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"The scores of {name} are not all numbers: {error}") from error
        if values.ndim not in (1, 2) or not values.size:
            raise InputError(
                f"The scores of {name} have the shape {values.shape}, not (rows, classes)."
            )
        indexed = isinstance(given, pd.DataFrame | pd.Series)
        row_names = given.index if indexed else pd.RangeIndex(len(values))
        scores = cls(values.reshape(len(values), -1), row_names, name)
        for rows in scores.blocks():
            block = scores.values[rows]
            unusable = np.isnan(block).any(1) | np.isposinf(block).any(1)
            if scores.width > 1:
                unusable |= np.isneginf(block).all(1)
            if unusable.any():
                row = row_names[rows][unusable][0]
                raise InputError(f"The scores of {name} have no finite value in row {row}.")
        return scores

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def sampled(self) -> slice:
        return slice(None, None, max(1, len(self.values) // _SAMPLE_ROWS))

    @property
    def sample(self) -> Array:
        return self.values[self.sampled].astype(np.float64).clip(-1e30)

    def blocks(self) -> Iterator[slice]:
        size = max(1, _CELLS_AT_ONCE // self.width)
        return (slice(start, start + size) for start in range(0, len(self.values), size))

    def probabilities(self, rows: Array | slice, decisions: Array | None, classes: int) -> Array:
        """Of shape (rows, `classes`). `decisions` are those of the same rows."""
        values = self.values[rows]
        if self.scale:
            values = (values - self.scale[0]) / self.scale[1]
        found = kinds.probabilities(values, self.kind)
        if self.width == 1 and self.single == "decision":
            assert decisions is not None
            spread: Array = np.repeat((1 - found) / (classes - 1), classes, axis=1)
            spread[np.arange(len(found)), decisions] = found[:, 0]
            return spread
        if self.width == 1:
            found = np.hstack([1 - found, found] if self.single == "second" else [found, 1 - found])
        return np.pad(found, [(0, 0), (0, classes - found.shape[1])])

    def highest(self, classes: int) -> Array:
        return np.concatenate(
            [self.probabilities(r, None, classes).argmax(1) for r in self.blocks()]
        )

    def reaches(self, threshold: float) -> Array:
        """A threshold between 0 and 1 is a probability. Any other is on the scores' own scale."""
        if 0 < threshold < 1 and not self.scale:
            return np.concatenate(
                [self.probabilities(rows, None, 2)[:, 1] >= threshold for rows in self.blocks()]
            )
        return np.asarray(self.values[:, -1] >= threshold)

    def checked(self) -> Scores:
        for rows in self.blocks():
            if (wrong := ~kinds.fits(self.values[rows], self.kind)).any():
                rule = "" if self.width == 1 else " that add up to a whole"
                raise InputError(
                    f"The scores of {self.name} in row {self.row_names[rows][wrong][0]} are not "
                    f"{self.kind}{rule}. Correct them, and give both sides the same kind. "
                    + _SAY_WHICH
                )
        return self

    def describe(self) -> str:
        kind = "a score on its own scale" if self.scale else self.kind.replace("_", "-")
        return f"{kind} of the decision" if self.width == 1 and self.single == "decision" else kind


def settle_source(
    scores: Scores,
    labels: Array,
    decisions: Array | None,
    classes: int,
    told: Kind | None,
    threshold: float | None,
) -> Scores:
    """`labels` and `decisions` are indices into the `classes`; a blank label is negative."""
    if scores.width > 1:
        kind = told or kinds.kind_of_columns(scores.sample)
        return replace(scores, kind=_or_pairs(scores, kind, decisions, classes)).checked()
    column, labels = scores.sample, labels[scores.sampled]
    decided = None if decisions is None else decisions[scores.sampled]
    single = "second" if decided is None else _whose(column[:, 0], decided, classes)
    happened = labels == {"first": 0, "second": 1, "decision": decided}[single]
    scores = replace(scores, single=single)
    if found := told or kinds.kind_of_column(column[labels >= 0], happened[labels >= 0]):
        return replace(scores, kind=found).checked()
    if decided is None and threshold is None:
        raise InputError(
            f"The scores of {scores.name} run from {column.min():g} to {column.max():g}, and fit "
            "the labels as neither probabilities, percentages nor logits of the second class. "
            f"{_SAY_WHICH} For a score on its own scale, give the threshold or the decisions."
        )
    centre = float(np.quantile(column, 1 - happened.mean()))
    return replace(scores, kind="logits", scale=(centre, float(column.std()) or 1.0))


def settle_target(scores: Scores, source: Scores, told: Kind | None) -> Scores:
    if scores.width != source.width:
        raise InputError(
            f"The scores have different numbers of columns: {source.width} for {source.name}, "
            f"{scores.width} for {scores.name}."
        )
    like_source = replace(
        source, values=scores.values, row_names=scores.row_names, name=scores.name
    )
    if told or source.kind == "one-against-one scores":
        return like_source.checked()
    if scores.width > 1:
        return replace(like_source, kind=kinds.kind_of_columns(scores.sample)).checked()
    if other := kinds.looks_different(source.sample, scores.sample, source.kind):
        raise InputError(
            f"The scores of {source.name} are {source.describe()}, but those of {scores.name} look "
            f"like {other}. Give both sides the same kind. If they are: {_SAY_WHICH}"
        )
    return like_source.checked()


def in_columns_of(source: Any, given: Any, name: str) -> Any:
    """Named columns of scores, in the source's order."""
    wanted, frame = as_frame(source), as_frame(given)
    if wanted is None or frame is None or wanted.shape[1] == 1:
        return given
    names = [[*map(str, side.columns)] for side in (wanted, frame)]
    if missing := [column for column in names[0] if column not in names[1]]:
        raise InputError(f"The scores of {name} lack the source's columns {missing}.")
    return frame.iloc[:, [names[1].index(column) for column in names[0]]]


def _or_pairs(scores: Scores, kind: Kind, decisions: Array | None, classes: int) -> Kind:
    """Three classes make three pairs, and only the decisions tell which these are."""
    if kind != "logits" or scores.width != kinds.pair_count(classes):
        return kind
    if scores.width != classes:
        return "one-against-one scores"
    if decisions is None:
        return kind
    options: list[Kind] = [kind, "one-against-one scores"]
    decided = decisions[scores.sampled]
    return max(
        options,
        key=lambda each: np.sum(kinds.probabilities(scores.sample, each).argmax(1) == decided),
    )


def _whose(column: Array, decisions: Array, classes: int) -> Literal["second", "first", "decision"]:
    if classes > 2:
        return "decision"
    first, second = column[decisions == 0], column[decisions == 1]
    if len(first) and len(second) and first.max() <= second.min():
        return "second"
    if len(first) and len(second) and second.max() <= first.min():
        return "first"
    half = 0.5 if column.max() <= 1 else 50
    if len(first) and column.min() >= half and column.max() <= 2 * half:
        return "decision"
    return "first" if len(first) and len(second) and first.mean() > second.mean() else "second"
