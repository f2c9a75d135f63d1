"""A model's outputs and the source's labels, settled against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.wording import counted, quoted
from shiftbound.data.classes import BLANK, Classes, classes_in, spellings_of
from shiftbound.estimators.evidence import Array, Outputs
from shiftbound.evaluation import class_checks
from shiftbound.evaluation.arrays import as_column
from shiftbound.evaluation.model_classes import is_swapped, model_classes, positions_for
from shiftbound.evaluation.predictions import Predictions
from shiftbound.evaluation.score_reader import Scores, in_columns_of, settle_source, settle_target
from shiftbound.evaluation.scores import SCORE_KINDS, ScoreKind


@dataclass(frozen=True)
class Told:
    """What the user said of the outputs. The rest is worked out from them."""

    classes: Sequence[Any] | None = None
    score_kind: ScoreKind | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.score_kind not in (None, *SCORE_KINDS):
            raise InputError(f"score_kind: got '{self.score_kind}'. Choose from {SCORE_KINDS}.")
        is_number = isinstance(self.threshold, Real) and np.isfinite(self.threshold or 0)
        if self.threshold is not None and not is_number:
            raise InputError(f"threshold: got {self.threshold!r}, which is not a number.")


@dataclass(frozen=True)
class SettledOutputs:
    classes: Classes
    decisions: Array
    scores: Scores | None
    notes: tuple[str, ...] = ()

    def take(self, rows: Array, classes: int) -> Outputs:
        decisions = self.decisions[rows]
        if self.scores is not None:
            return Outputs(self.scores.probabilities(rows, decisions, classes), decisions)
        one_hot = np.zeros((len(rows), classes))
        one_hot[np.arange(len(rows)), decisions] = 1
        return Outputs(one_hot, decisions)


class OutputReader:
    """`labels` holds each source row's class index, or `BLANK`; `source`, the model's outputs."""

    def __init__(self, source: Predictions, labels: pd.Series, told: Told, name: str) -> None:
        if source.scores is None and source.decisions is None:
            raise InputError("There are no predictions. Give scores, decisions or both.")
        self._told, self._given, self._name = told, source, name
        where = f"The labels of {name}"
        present = classes_in(labels, where)
        self._swapped = is_swapped(
            source, present if told.classes is None else Classes(told.classes)
        )
        given, decisions = self._parts(source, name)
        scores = None if given is None else Scores.of(given, name)
        declared = model_classes(told.classes, given, scores, labels, decisions, where)
        self._by_position = positions_for(decisions, declared)
        model = declared or classes_in(labels, where, spellings_of(decisions))
        classes = model.extended(labels, where)
        self.labels: Array = classes.indices(labels)
        labelled = self.labels != BLANK
        if not labelled.any():
            raise InputError(f"{where} are all blank. The source must be labelled.")
        if not np.any(self.labels[labelled] < len(model)):
            raise InputError(
                f"No source label, such as '{labels[labelled].iloc[0]}', is one of the model's "
                f"classes {quoted(model.names)}. Give the labels' name for each of the model's "
                "classes (classes=, or --class for each)."
            )
        self._allowed = 0.0 if declared else class_checks.unseen_share(self.labels[labelled])
        classes, decided = self._decided(decisions, classes, name)
        known = len(model) if declared else len(classes)
        if len(classes) < 2:
            raise InputError(
                "Labels and predictions hold a single class. There must be two or more."
            )
        if scores is not None:
            scores = settle_source(
                scores, self.labels, decided, known, told.score_kind, told.threshold
            )
        self.source: SettledOutputs = self._settled(classes, decided, scores)
        class_checks.check_same_names(
            self.source.decisions[labelled], self.labels[labelled], classes, known
        )
        if scores is not None and not (scores.width == 1 and decided is not None):
            truth, what = (self.labels, "label") if decided is None else (decided, "decision")
            highest = self.source.decisions if decided is None else scores.highest(known)
            class_checks.check_column_order(highest[truth >= 0], truth[truth >= 0], what, name)
        self.notes: list[str] = self._describe(labels, known)

    def read(self, target: Predictions, name: str) -> SettledOutputs:
        for part in ("scores", "decisions"):
            if (getattr(self._given, part) is None) != (getattr(target, part) is None):
                raise InputError(
                    f"Only one of the source and the target has {part}. Give both or neither."
                )
        target = replace(target, scores=in_columns_of(self._given.scores, target.scores, name))
        given, decisions = self._parts(target, name)
        classes, decided = self._decided(decisions, self.source.classes, name)
        scores, notes = None, []
        if self.source.scores is not None:
            scores = settle_target(
                Scores.of(given, name), self.source.scores, self._told.score_kind
            )
            if scores.kind != self.source.scores.kind:
                notes.append(f"The scores of {name} are another kind: {scores.describe()}.")
        if decisions is not None:
            notes += classes.respellings(decisions, f"The decisions for {name}")
        return replace(self._settled(classes, decided, scores), notes=tuple(notes))

    def _parts(self, side: Predictions, name: str) -> tuple[Any, pd.Series | None]:
        scores, decisions = (
            (side.decisions, side.scores) if self._swapped else (side.scores, side.decisions)
        )
        return scores, None if decisions is None else as_column(
            decisions, f"The decisions for {name}"
        )

    def _decided(
        self, decisions: pd.Series | None, classes: Classes, name: str
    ) -> tuple[Classes, Array | None]:
        if decisions is None:
            return classes, None
        where = f"The decisions for {name}"
        if self._by_position:
            return classes, self._by_position.complete_indices(decisions, where)
        class_checks.check_decisions(decisions, classes, self._allowed, where)
        classes = classes.extended(decisions, where)
        return classes, classes.complete_indices(decisions, where)

    def _settled(
        self, classes: Classes, decided: Array | None, scores: Scores | None
    ) -> SettledOutputs:
        if self._told.threshold is not None:
            if scores is None or scores.width > 2 or scores.single == "decision":
                raise InputError("threshold: it needs the scores of one of two classes.")
            decided = scores.reaches(self._told.threshold).astype(np.int64)
        elif decided is None:
            assert scores is not None
            decided = scores.highest(len(classes))
        return SettledOutputs(classes, decided, scores)

    def _describe(self, labels: pd.Series, known: int) -> list[str]:
        classes, scores, told = self.source.classes, self.source.scores, self._told
        outputs = "decisions alone" if scores is None else scores.describe()
        if scores is not None and scores.width == 1 and scores.single != "decision":
            outputs += f" of '{classes.names[scores.single == 'second']}'"
        if told.threshold is not None:
            outputs += f", deciding '{classes.names[1]}' from {told.threshold:g}"
        notes = [f"Classes: {quoted(classes.names)}. Outputs: {outputs}."]
        notes += classes.respellings(labels, f"The labels of {self._name}")
        if len(blank := labels.index[self.labels == BLANK]):
            notes.append(
                f"Left out of {self._name}: {counted(len(blank), 'row')} with no label "
                f"(first row {blank[0]})."
            )
        if len(classes) > known:
            notes.append(
                f"The model lacks the labels {quoted(classes.names[known:])}, so it is wrong on "
                f"their {counted(int(np.sum(self.labels >= known)), 'row')}."
            )
        return notes
