"""From a user's two files to a checked source and target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy

from shiftbound._support.atomic import write_atomically
from shiftbound._support.checksums import files_digest
from shiftbound._support.errors import InputError
from shiftbound._support.wording import listed
from shiftbound.data.classes import BLANK, Classes, classes_in, spellings_of
from shiftbound.data.inputs.numbers import read_numbers
from shiftbound.data.inputs.own_files import OwnFile, read_own
from shiftbound.data.inputs.schema import Schema
from shiftbound.data.inputs.table import Table
from shiftbound.evaluation.arguments import reading_of
from shiftbound.evaluation.assessor import Assessor, Target
from shiftbound.evaluation.groups import Grouping
from shiftbound.evaluation.plain_model import with_plain_model
from shiftbound.evaluation.predictions import Predictions
from shiftbound.evaluation.score_columns import ScoreColumns, find_scores
from shiftbound.evaluation.scores import ScoreKind

_DECISION_NAMES = (
    *("prediction", "predictions", "predicted", "pred", "y_pred", "predicted_label"),
    *("decision", "decisions"),
)
_RARER_DECISION_NAMES = ("predicted_class", "pred_label", "prediction_label", "preds", "y_hat")


@dataclass(frozen=True)
class Options:
    """The command's options that say how to read the files."""

    label: str | None = None
    prediction: str | None = None
    scores: Sequence[str] = ()
    ids: Sequence[str] = ()
    features: Sequence[str] = ()
    by: str | None = None
    train: bool = False
    weights: str = "microsoft/resnet-50"
    seed: int = 0
    classes: Sequence[str] = ()
    score_kind: ScoreKind | None = None
    logits: bool | None = None
    threshold: float | None = None
    cache: Path | None = None
    """A folder that keeps the features of images, for a command that is run again and again."""

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Options:
        """From all of a command's arguments. One that was not given keeps its default."""
        given = {field.name: arguments.get(field.name) for field in fields(cls)}
        return cls(**{k: v for k, v in given.items() if v is not None and v is not False})


@dataclass(frozen=True)
class Loaded:
    assessor: Assessor
    target: Target
    file: OwnFile
    """The target as it was read."""
    identifiers: pd.DataFrame
    """The target's ID and time columns, indexed by row number."""
    grouping: Grouping | None
    target_labels: pd.Series | None
    """By position. None unless some row has one."""
    notes: list[str]
    answer_columns: list[str]
    """The label's column, and those of the model's outputs."""


@dataclass(frozen=True)
class _Roles:
    label: str
    decision: str | None
    scores: ScoreColumns

    @property
    def outputs(self) -> list[str]:
        return [*filter(None, [self.decision]), *self.scores.names]

    def __str__(self) -> str:
        named = {
            "label": self.label,
            "prediction": self.decision,
            "score": listed(self.scores.names),
        }
        parts = [f"{role} '{names}'" for role, names in named.items() if names]
        return f"Took the columns: {'; '.join(parts)}."


def load(source_path: Path, target_path: Path, options: Options) -> Loaded:
    source, target = read_own(source_path), read_own(target_path)
    if source.form != target.form:
        raise InputError(f"{source_path} holds {source.form}, but {target_path} {target.form}.")
    wanted = [str(source.table.find(name, (), "--feature")) for name in options.features]
    ids = [str(target.table.find(name, (), "--id")) for name in options.ids]
    roles = _roles(source, options, {*wanted, *ids})
    not_features = [
        roles.label,
        *(n for n in (*roles.outputs, *roles.scores.unused) if n not in wanted),
    ]
    tables = [
        file.table.with_frame(file.table.frame.drop(columns=not_features, errors="ignore"))
        for file in (source, target)
    ]
    features = _features(source, target, tables, options)
    is_table = source.form == "a table"
    reading = reading_of(
        roles.scores.classes or options.classes or None,
        options.logits,
        options.score_kind or (None if options.logits else roles.scores.kind),
        options.threshold,
        wanted if is_table else (),
        [name for name in ids if is_table and name in tables[0]],
    )
    labels, notes = source.table.needed(roles.label), [*source.table.notes, *target.table.notes]
    grouping = _grouping(source.table, target.table, options.by)
    if options.train:
        assessor, outputs, kept = with_plain_model(
            features, labels, reading, options.seed, str(source_path)
        )
        if grouping and grouping.source is not None:
            grouping = replace(grouping, source=grouping.source.iloc[kept])
        notes.append(
            f"Assessed: a logistic regression for '{roles.label}', trained on 70% of the source."
        )
    elif roles.outputs:
        on_source, outputs = (
            _predictions(file.table, rows, roles)
            for file, rows in zip((source, target), features, strict=True)
        )
        notes.append(str(roles))
        try:
            assessor = Assessor(
                on_source, labels, reading, seed=options.seed, name=str(source_path)
            )
        except InputError as error:
            raise InputError(f"{error}\n{source_path}: {roles}") from error
    else:
        raise InputError(
            f"{source_path} has no predictions. Add a column 'prediction' or columns "
            "'p_<class>', name them with --prediction or --score, or pass --train."
        )
    checked = assessor.read(outputs, name=str(target_path))
    shown = Schema.of(tables[1], wanted, ids).named("identifier", "time")
    shown += [grouping.name] if grouping else []
    identifiers = target.table.frame[[name for name in target.table.frame if name in shown]]
    known = _target_labels(target.table, roles.label, checked.outputs.classes)
    return Loaded(assessor, checked, target, identifiers, grouping, known, notes, not_features)


def _roles(source: OwnFile, options: Options, features: set[str]) -> _Roles:
    table = source.table
    free = table.with_frame(table.frame.drop(columns=[*features], errors="ignore"))
    label = table.find(options.label, (), "--label") or OwnFile(free).label_column(None, "--label")
    if label is None:
        raise InputError(
            f"{table.name} has no label column or class folders. Name the column with --label. "
            f"It has: {listed(table.frame.columns, 30)}."
        )
    decision = table.find(options.prediction, (), "--prediction")
    for usual in (_DECISION_NAMES, _RARER_DECISION_NAMES):
        decision = decision or free.find(None, [n for n in usual if n != label], "--prediction")
    if decision == label:
        raise InputError(f"'{label}' cannot be both the label and the prediction.")
    decisions = table.needed(decision) if decision else None
    classes = classes_in(table.needed(label), table.where(label), spellings_of(decisions))
    taken = {label, decision or label, *features}
    scores = find_scores(
        table, options.scores, Classes(options.classes or classes.names), taken, bool(decision)
    )
    return _Roles(label, decision, scores)


def _predictions(table: Table, features: Any, roles: _Roles) -> Predictions:
    values = {}
    for name in roles.scores.names:
        values[name] = read_numbers(table.needed(name), table.decimal).values
        if (unread := np.isnan(values[name])).any():
            row = table.frame.index[unread][0]
            raise InputError(f"{table.where(name)}, row {row}: a number is needed here.")
    scores = pd.DataFrame(values, table.frame.index).set_axis(range(len(values)), axis=1)
    decisions = table.needed(roles.decision) if roles.decision else None
    return Predictions(scores if values else None, decisions, features)


def _features(
    source: OwnFile, target: OwnFile, tables: list[Table], options: Options
) -> tuple[Any, Any]:
    if source.images is not None and target.images is not None:
        rows = _encoded([*source.images, *target.images], options.weights, options.cache)
        return rows[: len(source.images)], rows[len(source.images) :]
    if source.matrix is not None:
        return source.matrix, target.matrix
    return tables[0], tables[1]


def _encoded(images: list[Path], weights: str, cache: Path | None) -> Any:
    file = cache and cache / f".features-{files_digest(images, weights)}.safetensors"
    if file and file.exists():
        return safetensors.numpy.load(file.read_bytes())["features"]
    from shiftbound.features.images import encode_files

    rows = encode_files(images, weights)
    if file:
        write_atomically(file, safetensors.numpy.save({"features": np.ascontiguousarray(rows)}))
    return rows


def _grouping(source: Table, target: Table, by: str | None) -> Grouping | None:
    if (name := target.find(by, (), "--by")) is None:
        return None
    return Grouping(name, target.needed(name), source.frame.get(name))


def _target_labels(target: Table, label: str, classes: Classes) -> pd.Series | None:
    if label not in target:
        return None
    labels = target.frame[label].reset_index(drop=True)
    return labels if np.any(classes.indices(labels) != BLANK) else None
