"""A model and its source, fitted once, for any number of later batches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.evaluation.arguments import grouping_of, reading_of
from shiftbound.evaluation.arrays import as_array, as_column, as_frame, row_count
from shiftbound.evaluation.assessor import Assessor
from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.models import asking, columns
from shiftbound.evaluation.predictions import Predictions
from shiftbound.evaluation.scores import ScoreKind
from shiftbound.evaluation.summing_up import input_shift, sum_up
from shiftbound.evaluation.target_labels import by_position


class Monitor:
    """Estimate a classifier's error on one batch after another.

    The work on the source is done once, at the first batch. Each result is the one that
    `shiftbound.estimate` gives, whichever batches came before. The parameters are those of
    `shiftbound.estimate`.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.svm import SVC
    >>> X, y = load_digits(return_X_y=True)
    >>> monitor = Monitor(SVC().fit(X[::3], y[::3]), X[1::3], y[1::3])
    >>> monitor.estimate(X[2::3]).error < monitor.estimate(X[2::3] + 5).error
    True
    """

    def __init__(
        self,
        model: Any,
        X_source: Any,
        y_source: Any,
        *,
        train: tuple[Any, Any] | None = None,
        other_models: Sequence[Any] = (),
        method: str = "auto",
        delta: float = 0.05,
        seed: int = 0,
        classes: Sequence[Any] | None = None,
        logits: bool | None = None,
        score_kind: ScoreKind | None = None,
        threshold: float | None = None,
        features: Sequence[Any] = (),
        ids: Sequence[Any] = (),
    ) -> None:
        self._model, self._others, self._source = model, other_models, X_source
        self._method, self._delta = method, delta
        labels = _labels(X_source, y_source)
        self._class_count = labels.nunique() if classes is None else len(classes)
        self._names = classes
        self._on_source = source = self._ask(model, X_source, "X_source")
        if logits is None and score_kind is None and asking.gives_logits(model):
            logits = True
        own = asking.own_classes(model, labels) if classes is None else classes
        reading = reading_of(own, logits, score_kind, threshold, features, ids)
        self._by_columns = None
        if asking.is_network(model) and source.features is not X_source:
            if as_frame(X_source) is not None:  # to name the columns that moved
                self._by_columns = Assessor(replace(source, features=X_source), labels, reading)
            reading = replace(reading, features=(), ids=())
        self._assessor = Assessor(
            source,
            labels,
            reading,
            train=self._train(train),
            others=[self._ask(other, X_source, "X_source") for other in other_models],
            seed=seed,
        )
        self._assessor.check_alignment(X_source, labels)

    def estimate(self, X_target: Any, *, by: Any = None, target_labels: Any = None) -> Estimate:
        """Assess one batch. `by` and `target_labels` are as for `shiftbound.estimate`."""
        rows = self._like_source(X_target, "X_target")
        outputs = self._ask(self._model, rows, "X_target")
        others = [self._ask(other, rows, "X_target") for other in self._others]
        target = self._assessor.read(outputs, others)
        index = X_target.index if isinstance(X_target, pd.DataFrame | pd.Series) else None
        found = sum_up(
            self._assessor,
            target,
            self._method,
            self._delta,
            None if target_labels is None else by_position(target_labels, len(target), index),
            grouping_of(by, self._source, X_target),
        )
        if self._by_columns is None:
            return found
        by_columns = self._by_columns.read(replace(outputs, features=rows))
        evidence = self._by_columns.assess(by_columns, "ac")[1]
        moved = input_shift(self._by_columns, by_columns, evidence).columns
        return replace(found, shift=found.shift and replace(found.shift, columns=moved))

    def _ask(self, model: Any, rows: Any, name: str) -> Predictions:
        if not asking.is_loader(rows) and not row_count(rows, name):
            raise InputError(f"{name} has no rows.")
        taken = columns.fitted_columns(model, rows, name)
        outputs = asking.ask(model, taken, name, self._class_count)
        outputs = replace(outputs, features=rows) if outputs.features is taken else outputs
        if self._names is None or not hasattr(model, "classes_"):
            return outputs
        return asking.renamed(outputs, model.classes_, self._names)

    def _like_source(self, rows: Any, name: str) -> Any:
        """A column may be absent only if the model does as well without it."""
        rows = columns.in_columns_of(self._source, rows, name)
        wanted, present = (columns.column_names(side, name) for side in (self._source, rows))
        if wanted is None or present is None or len(present) == len(wanted):
            return rows
        refusal = InputError(
            f"{name} lacks the source's columns {[c for c in wanted if c not in present]}, "
            "which the model needs."
        )
        try:
            without = self._ask(self._model, columns.selected(self._source, present), "X_source")
        except InputError as error:
            raise refusal from error
        for part in ("scores", "decisions"):
            before, after = (as_array(getattr(side, part)) for side in (self._on_source, without))
            if not np.array_equal(before, after):
                raise refusal
        return rows

    def _train(self, train: tuple[Any, Any] | None) -> tuple[Any, Any] | None:
        if train is None or not isinstance(train, tuple | list) or len(train) != 2:
            return train
        rows = columns.in_columns_of(self._source, train[0], "train")
        if self._on_source.features is not self._source:
            rows = self._ask(self._model, rows, "train").features
        return rows, _labels(train[0], train[1])


def _labels(rows: Any, given: Any) -> pd.Series:
    if given is None and asking.is_loader(rows):
        from shiftbound.evaluation.models.batches import gathered

        given = gathered(rows, "X_source", "labels")
    return as_column(given, "y_source")
