"""The source side of an estimate, checked once and kept for any number of targets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.data.classes import Classes, canonical, distinct
from shiftbound.estimators.evidence import Array, Evidence, Finding, Outputs, Shift, Source
from shiftbound.evaluation.arrays import FeatureMap, as_array, row_count, with_columns_of
from shiftbound.evaluation.estimate import Estimate, with_target_labels
from shiftbound.evaluation.predictions import Predictions, as_probabilities
from shiftbound.settings.estimators import ESTIMATORS, estimator_entry

MIN_SOURCE_ROWS, MIN_TARGET_ROWS = 20, 10
_UNSEEN_CHANGE = "A change in how rows are labelled, with the same inputs, cannot be seen."


class Assessor:
    """Holds a model's predictions on a source and a target. See `estimate_from_predictions`."""

    def __init__(
        self,
        source: Predictions,
        labels: Any,
        target: Predictions,
        *,
        train: tuple[Any, Any] | None = None,
        others: Sequence[Sequence[Predictions]] = (),
        classes: Sequence[Any] | None = None,
        logits: bool | None = None,
        seed: int = 0,
    ) -> None:
        self._seed, labels = seed, _column(labels, "y_source")
        _same_length(MIN_SOURCE_ROWS, "the source", labels=labels, **vars(source))
        self.rows = _same_length(MIN_TARGET_ROWS, "the target", **vars(target))
        for field in vars(source):
            if (getattr(source, field) is None) != (getattr(target, field) is None):
                raise InputError(
                    f"Only one of the source and the target has {field}. Give both or neither."
                )
        if source.scores is None and source.decisions is None:
            raise InputError("There are no predictions. Give scores, decisions or both.")
        scores = {"the source": source.scores, "the target": target.scores}
        if isinstance(source.scores, pd.DataFrame):
            scores["the target"] = with_columns_of(
                source.scores, target.scores, "The target's scores"
            )
            named = source.scores.shape[1] > 1 and {*map(canonical, distinct(labels))} <= {
                *map(canonical, source.scores)
            }
            classes = [*source.scores] if named and classes is None else classes
        probabilities = None if source.scores is None else as_probabilities(scores, logits)
        self.classes = _classes(classes, labels, probabilities, source.decisions)
        known = len(self.classes.names)
        indices = self.classes.indices(labels, "y_source")
        if not np.any(indices < known):
            raise InputError(
                f"No source label, such as {labels.iloc[0]!r}, is one of the model's classes "
                f"{self.classes.names[: min(known, 10)]}. Label the rows as the model does."
            )
        decisions = [
            self._indices(side.decisions, f"The decisions for {name}")
            for name, side in zip(scores, (source, target), strict=True)
        ]
        seen = self._indices(train[1], "The labels in train") if train else None
        self._others = [self._decisions_of_other(pair, len(labels)) for pair in others]
        count = len(self.classes.names)
        if count < 2:
            raise InputError(
                "Labels and predictions hold a single class. There must be two or more."
            )
        on_source, self.on_target = map(
            _outputs, probabilities or (None, None), decisions, (count, count)
        )
        if probabilities and source.decisions is None:
            _check_column_order(on_source.decisions, indices, count)

        self._order = _shuffled(len(indices), seed)
        self._on_source = on_source.take(self._order)
        self._source, self._target_features = Source(indices[self._order], count), None
        if source.features is not None:
            feature_map = FeatureMap(source.features)

            def features(rows: Any, name: str) -> Array:
                return feature_map(with_columns_of(source.features, rows, name), name)

            self._target_features = features(target.features, "the target")
            self._source = replace(
                self._source, features=features(source.features, "the source")[self._order]
            )
            if train and seen is not None:
                order = _shuffled(_same_length(1, "train", rows=train[0], labels=seen), seed)
                self._source = replace(
                    self._source, train=(features(train[0], "train")[order], seen[order])
                )

    def estimate(
        self,
        method: str = "auto",
        delta: float = 0.05,
        rows: Array | None = None,
        target_labels: Mapping[int, Any] | None = None,
    ) -> Estimate:
        """For the given positions in the target, or all of it. `target_labels` are by position."""
        self._check(method, delta)
        rows = np.arange(self.rows) if rows is None else rows
        order = _shuffled(len(rows), self._seed)
        chosen = rows[order]
        evidence = Evidence(
            Shift(
                self._source,
                None if self._target_features is None else self._target_features[chosen],
            ),
            self._on_source,
            self.on_target.take(chosen),
            tuple((source[self._order], target[chosen]) for source, target in self._others),
        )
        found: Finding = references.load(estimator_entry(method).function)(
            evidence, delta, self._seed
        )
        result = Estimate(
            method=method,
            error=float(np.clip(found.error, 0, 1)),
            upper=None if found.upper is None else float(np.clip(found.upper, 0, 1)),
            row_risk=None if found.row_risk is None else found.row_risk[np.argsort(order)],
            assumptions=f"{found.assumptions} {_UNSEEN_CHANGE}",
            delta=delta,
            source_error=evidence.source_error,
            source_rows=len(self._order),
            target_rows=len(rows),
        )
        if target_labels is None or not len(target_labels):
            return result
        given = pd.Series(dict(target_labels.items()))
        places = pd.Index(rows).get_indexer(given.index)
        if (places < 0).any():
            raise InputError(
                f"target_labels: {given.index[places < 0][0]!r} is not a row's position. "
                f"Those run from 0 to {self.rows - 1}."
            )
        wrong = (
            Classes(self.classes.names).indices(given, "target_labels")
            != self.on_target.decisions[rows[places]]
        )
        return with_target_labels(result, places, wrong)

    def _indices(self, labels: Any, name: str) -> Array | None:
        return None if labels is None else self.classes.indices(_column(labels, name), name)

    def _decisions_of_other(self, sides: Sequence[Predictions], source_rows: int) -> list[Array]:
        decisions = []
        for side, rows in zip(sides, (source_rows, self.rows), strict=True):
            found = self._indices(side.decisions, "Another model's decisions")
            if found is None:
                found = as_probabilities({"another model": side.scores}, logits=None)[0].argmax(1)
            if len(found) != rows:
                raise InputError(f"other_models: one has {len(found)} predictions for {rows} rows.")
            decisions.append(found)
        return decisions

    def _check(self, method: str, delta: float) -> None:
        entry = estimator_entry(method)
        if method not in ESTIMATORS and ".py:" not in method:
            raise InputError(f"method: unknown '{method}'. Choose from: {', '.join(ESTIMATORS)}.")
        if not 0 < delta < 1:
            raise InputError(f"delta: got {delta}. It is the chance of failure, between 0 and 1.")
        if entry.needs_features and self._target_features is None:
            raise InputError(
                f"method '{method}' needs the rows' features. Give them, or use 'auto'."
            )
        if len(self._others) < entry.other_models:
            raise InputError(f"method '{method}' needs at least {entry.other_models} other_models.")


def _classes(
    given: Sequence[Any] | None,
    labels: pd.Series,
    probabilities: list[Array] | None,
    decisions: Any,
) -> Classes:
    width = probabilities[0].shape[1] if probabilities else None
    if given is not None:
        if width not in (None, len(given)):
            raise InputError(f"There are {len(given)} classes, but {width} columns of scores.")
        return Classes(given)
    if width is None:
        return Classes(distinct(_column(decisions, "The decisions")))
    present = distinct(labels)
    if {*map(canonical, present)} <= {*map(str, range(width))}:
        return Classes(range(width))
    if len(present) != width:
        raise InputError(
            f"The scores have {width} columns, but the source's labels have {len(present)} "
            "classes, so it is unclear which is which. Give the classes in the columns' order."
        )
    return Classes(present)


def _outputs(probabilities: Array | None, decisions: Array | None, classes: int) -> Outputs:
    if probabilities is None:
        assert decisions is not None
        return Outputs(np.eye(classes)[decisions], decisions)
    padded = np.pad(probabilities, [(0, 0), (0, classes - probabilities.shape[1])])
    return Outputs.of(padded) if decisions is None else Outputs(padded, decisions)


def _check_column_order(decisions: Array, labels: Array, classes: int) -> None:
    counts = np.bincount(decisions * classes + labels, minlength=classes**2).reshape(classes, -1)
    accuracy = counts.trace() / len(labels)
    reordered = counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels)
    if reordered > max(0.5, accuracy + 0.1 + 2 / np.sqrt(len(labels))):
        raise InputError(
            f"The model is right on {accuracy:.0%} of the source, but would be on {reordered:.0%} "
            "with its columns in another order. Give the classes in the order of the columns, "
            "or give the decisions."
        )


def _column(values: Any, name: str) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    array = np.array(values, object) if isinstance(values, list | tuple) else as_array(values)
    if array.size != len(array):
        raise InputError(f"{name} must be one class per row, not of the shape {array.shape}.")
    return pd.Series(array.ravel())


def _same_length(least: int, name: str, **parts: Any) -> int:
    counts = {part: row_count(values, name) for part, values in parts.items() if values is not None}
    if len(set(counts.values())) > 1:
        raise InputError(f"The parts of {name} have different numbers of rows: {counts}.")
    if (count := max(counts.values(), default=0)) < least:
        raise InputError(f"There are {count} rows in {name}. At least {least} are needed.")
    return count


def _shuffled(rows: int, seed: int) -> Array:
    return np.random.default_rng(seed).permutation(rows)
