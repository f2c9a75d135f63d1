"""The source side of an estimate, checked and fitted once for any number of targets."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.data.classes import BLANK, Classes
from shiftbound.estimators.evidence import Array, Evidence, Finding, Outputs, Shift, Source
from shiftbound.evaluation.arrays import as_column, same_length, shuffled
from shiftbound.evaluation.assessment import Assessment
from shiftbound.evaluation.features import Encoder, FeatureReader, Features, row_hashes
from shiftbound.evaluation.outputs import OutputReader, SettledOutputs, Told
from shiftbound.evaluation.overlap import check_overlap
from shiftbound.evaluation.predictions import Predictions
from shiftbound.settings.estimators import ESTIMATORS, estimator_entry

MIN_SOURCE_ROWS, MIN_TARGET_ROWS = 20, 10
_BLOCK_CELLS, _BLOCK_ROWS = 25_000_000, (5000, 100_000)
_CLASS_COST = 3
"""Estimators keep several arrays of class probabilities, so a class costs more than a feature."""


@dataclass(frozen=True)
class Reading:
    """How to read a model's outputs and the rows' columns, where the user has said."""

    told: Told = field(default_factory=Told)
    features: Sequence[Any] = ()
    ids: Sequence[Any] = ()


@dataclass(frozen=True)
class Target:
    """A target, checked against the source."""

    outputs: SettledOutputs
    features: Features
    others: tuple[Array, ...]

    def __len__(self) -> int:
        return len(self.outputs.decisions)

    @property
    def layout(self) -> tuple[tuple[str, ...], int, bool]:
        """What the source must be fitted for: the columns, the classes, and any features at all."""
        return self.features.columns, len(self.outputs.classes), self.features.rows is not None

    @property
    def notes(self) -> list[str]:
        return [*self.outputs.notes, *self.features.notes]


@dataclass(frozen=True)
class _Fitted:
    """The source as estimators take it. They remember their work on these very objects."""

    rows: Array
    source: Source
    outputs: Outputs
    encoder: Encoder | None
    block_rows: int


class Assessor:
    """Holds a model's predictions on the source. See `estimate_from_predictions`."""

    def __init__(
        self,
        source: Predictions,
        labels: Any,
        reading: Reading | None = None,
        *,
        train: tuple[Any, Any] | None = None,
        others: Sequence[Predictions] = (),
        seed: int = 0,
        name: str = "the source",
    ) -> None:
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"seed: got {seed!r}. It is a whole number, 0 or more.")
        reading, labels = reading or Reading(), as_column(labels, "y_source")
        same_length(MIN_SOURCE_ROWS, name, labels=labels, **vars(source))
        self.seed: int = seed
        self._outputs: OutputReader = OutputReader(source, labels, reading.told, name)
        self.features: FeatureReader = FeatureReader(
            source.features, name, reading.features, reading.ids
        )
        self.labels: Array = self._outputs.labels
        self.classes: Classes = self._outputs.source.classes
        labelled = np.flatnonzero(self.labels != BLANK)
        same_length(MIN_SOURCE_ROWS, f"{name} that have labels", rows=labelled)
        self.rows: Array = labelled[shuffled(len(labelled), seed)]
        """The positions of the labelled source rows, in random order."""
        self.wrong: Array = self._outputs.source.decisions != self.labels
        self.has_scores: bool = self._outputs.source.scores is not None
        self.notes: list[str] = [*self._outputs.notes, *self.features.notes]
        self._others: list[OutputReader] = []
        for other in others:
            same_length(0, "other_models' source", labels=labels, **vars(other))
            told = Told(reading.told.classes if other.decisions is None else None)
            self._others.append(OutputReader(other, labels, told, "other_models' source"))
        self._train: tuple[Features, Array] | None = (
            None if train is None else self._read_train(train)
        )
        self._whole_source: Callable[..., _Fitted] = lru_cache(maxsize=2)(self._fit)

    def check_alignment(self, rows: Any, labels: pd.Series) -> None:
        """Labels go by position, as in scikit-learn. Refuse those that fit better by index."""
        if not isinstance(rows, pd.DataFrame | pd.Series) or not labels.index.is_unique:
            return
        places = labels.index.get_indexer(rows.index)
        if (places < 0).any():
            return
        wrong_by_index = self._outputs.source.decisions != self.labels[places]
        if wrong_by_index.mean() < self.wrong.mean() - 1 / np.sqrt(len(places)):
            raise InputError(
                "y_source has the index of the source's rows in another order, and fits the "
                "predictions better by index than by position. Give y_source.loc[X_source.index]."
            )

    def read(
        self, target: Predictions, others: Sequence[Predictions] = (), name: str = "the target"
    ) -> Target:
        rows = same_length(MIN_TARGET_ROWS, name, **vars(target))
        decisions = []
        for reader, other in zip(self._others, others, strict=True):
            same_length(0, "other_models' target", assessed=range(rows), **vars(other))
            decisions.append(self._in_our_classes(reader.read(other, "other_models' target")))
        outputs = self._outputs.read(target, name)
        return Target(outputs, self.features.read(target.features, name), tuple(decisions))

    def assess(
        self,
        target: Target,
        method: str = "auto",
        delta: float = 0.05,
        rows: Array | None = None,
        source_rows: Array | None = None,
    ) -> tuple[Assessment, Evidence]:
        """Some `rows` of the target against some of `self.rows`; by default, all against all.

        Also gives the evidence of the first block. Memory grows with a block, not with the target.
        """
        self._check(target, method, delta)
        estimator = references.load(estimator_entry(method).function)
        rows = np.arange(len(target)) if rows is None else rows
        fitted = (
            self._whole_source(*target.layout)
            if source_rows is None
            else self._fit(*target.layout, source_rows)
        )
        parts = np.array_split(
            shuffled(len(rows), self.seed), math.ceil(len(rows) / fitted.block_rows)
        )
        first = self._evidence(fitted, target, rows[parts[0]])

        def blocks() -> Iterator[tuple[Array, Evidence, Finding]]:
            for places in parts:
                evidence = (
                    first if places is parts[0] else self._evidence(fitted, target, rows[places])
                )
                yield places, evidence, estimator(evidence, delta, self.seed)

        return Assessment.of(blocks(), target.outputs.decisions[rows]), first

    def encoder(self, target: Target) -> Encoder | None:
        """What turns the source's features and this target's into one kind of matrix."""
        return self._whole_source(*target.layout).encoder

    def _fit(
        self, columns: tuple[str, ...], classes: int, has_features: bool, rows: Array | None = None
    ) -> _Fitted:
        rows, features = self.rows if rows is None else rows, self.features.source
        encoder = Encoder(features, columns, rows) if has_features else None
        block_rows = int(
            np.clip(
                _BLOCK_CELLS // max(encoder.width if encoder else 0, _CLASS_COST * classes),
                *_BLOCK_ROWS,
            )
        )
        train = None
        if (
            encoder
            and self._train
            and rows is self.rows
            and {*columns} <= {*self._train[0].columns}
        ):
            seen, labels = self._train
            usable = np.flatnonzero(labels >= 0)
            chosen = usable[shuffled(len(usable), self.seed)][: _BLOCK_ROWS[0]]
            train = (encoder(seen, chosen), labels[chosen]) if len(chosen) else None
        rows = rows[:block_rows]
        source = Source(
            self.labels[rows], classes, encoder(features, rows) if encoder else None, train
        )
        return _Fitted(rows, source, self._outputs.source.take(rows, classes), encoder, block_rows)

    def _evidence(self, fitted: _Fitted, target: Target, rows: Array) -> Evidence:
        return Evidence(
            Shift(fitted.source, fitted.encoder(target.features, rows) if fitted.encoder else None),
            fitted.outputs,
            target.outputs.take(rows, fitted.source.classes),
            tuple(
                (self._in_our_classes(model.source)[fitted.rows], on_target[rows])
                for model, on_target in zip(self._others, target.others, strict=True)
            ),
        )

    def _in_our_classes(self, other: SettledOutputs) -> Array:
        return np.asarray(
            np.array([*map(self.classes.index, other.classes.names)])[other.decisions]
        )

    def _read_train(self, train: tuple[Any, Any]) -> tuple[Features, Array] | None:
        if not isinstance(train, tuple | list) or len(train) != 2:
            raise InputError("train must be the pair (X, y) that the model was trained on.")
        if self.features.source.rows is None:
            return None
        labels = as_column(train[1], "The labels in train")
        same_length(1, "train", rows=train[0], labels=labels)
        features, indices = self.features.read(train[0], "train"), self.classes.indices(labels)
        if np.mean(indices >= 0) < 0.5:
            self.classes.complete_indices(labels, "train")
        if features.rows is None:
            raise InputError("train has none of the source's feature columns.")
        source, seen = (
            row_hashes(rows, features.columns) ^ pd.util.hash_array(classes)
            for rows, classes in ((self.features.source, self.labels), (features, indices))
        )
        check_overlap(source[self.rows], seen)
        return features, indices

    def _check(self, target: Target, method: str, delta: float) -> None:
        file = str(method).rpartition(":")[0]
        if method not in ESTIMATORS and not (file.endswith(".py") and Path(file).is_file()):
            raise InputError(
                f"method: unknown '{method}'. Choose from: {', '.join(ESTIMATORS)}; "
                "or my_file.py:name, of a file that exists."
            )
        entry = estimator_entry(method)
        if not (isinstance(delta, Real) and 0 < delta < 1):
            raise InputError(f"delta: got {delta}. It is the chance of failure, between 0 and 1.")
        if entry.needs_features and target.features.rows is None:
            raise InputError(
                f"method '{method}' needs the rows' features. Give them, or use 'auto'."
            )
        if len(self._others) < entry.other_models:
            raise InputError(f"method '{method}' needs at least {entry.other_models} other_models.")
