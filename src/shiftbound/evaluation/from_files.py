"""From a user's two files to an assessor."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.hardware import resolve_precision
from shiftbound.data import tables
from shiftbound.data.classes import Classes, distinct
from shiftbound.data.own_files import LABEL_NAMES, OwnFile, read_own
from shiftbound.evaluation.arrays import with_columns_of
from shiftbound.evaluation.assessor import Assessor
from shiftbound.evaluation.plain_model import assess_plain_model
from shiftbound.evaluation.predictions import Predictions
from shiftbound.evaluation.score_columns import are_logits, classes_of, score_columns

_DECISION_NAMES = (
    "prediction",
    "predictions",
    "predicted",
    "pred",
    "y_pred",
    "predicted_label",
    "decision",
    "decisions",
)


@dataclass(frozen=True)
class Options:
    label: str | None = None
    prediction: str | None = None
    score: str | None = None
    ids: Sequence[str] = ()
    features: Sequence[str] = ()
    by: str | None = None
    train: bool = False
    weights: str = "microsoft/resnet-50"
    seed: int = 0


@dataclass(frozen=True)
class Loaded:
    assessor: Assessor
    identifiers: pd.DataFrame
    """The target's ID and time columns, indexed by row number."""
    groups: pd.Series | None
    target_labels: dict[int, Any]
    notes: list[str]


def load(source_path: Path, target_path: Path, options: Options) -> Loaded:
    source, target = read_own(source_path), read_own(target_path)
    label = source.column(options.label, LABEL_NAMES, "--label")
    if label is None:
        raise InputError(
            f"{source_path} has no label column or class folders. Name the column with --label."
        )
    decision = source.column(options.prediction, _DECISION_NAMES, "--prediction")
    scores = score_columns(source, options.score, distinct(source.columns[label]))
    by = target.column(options.by, (), "--by")
    wanted = [source.column(name, (), "--feature") for name in options.features]
    aside = [
        *source.bookkeeping(),
        *target.bookkeeping(),
        *(target.column(name, (), "--id") for name in options.ids),
        by,
    ]
    aside = [name for name in aside if name not in (label, decision, *scores)]
    not_features = {label, decision, *scores, *aside}
    names = [n for n in source.columns if (n in wanted or n not in not_features) and n != label]
    is_table = source.matrix is None and source.images is None
    predicted = [] if options.train else [*filter(None, [decision]), *scores]
    if missing := [
        name
        for name in (*names, *predicted)
        if name not in target.columns and (name in predicted or is_table)
    ]:
        raise InputError(
            f"{target_path} lacks the columns {missing} of {source_path}. "
            "Add them, or remove them from both."
        )

    labels = source.columns[label]
    Classes([]).indices(labels, f"{source_path}, column '{label}',")
    features = _features(source, target, names, options)
    if options.train:
        assessor = assess_plain_model(features, labels, options.seed)
        notes = ["Assessed: a logistic regression trained on 70% of the source."]
    elif predicted:
        sides = [
            _predictions(file, rows, decision, scores)
            for file, rows in zip((source, target), features, strict=True)
        ]
        classes, logits = classes_of(scores, labels), are_logits(scores)
        assessor = Assessor(
            sides[0], labels, sides[1], classes=classes, logits=logits, seed=options.seed
        )
        notes = [f"Assessed: the columns {_listed(predicted)}."]
    else:
        raise InputError(
            f"{source_path} has no predictions. Add a column 'prediction' or columns "
            "'p_<class>', name them with --prediction or --score, or pass --train."
        )
    shown = [name for name in target.columns if name in aside]
    if kept_out := [name for name in shown if name not in names and name != "file"]:
        notes.append(f"Kept out of the features: {_listed(kept_out)}.")
    known = target.columns[label].reset_index(drop=True).dropna() if label in target.columns else {}
    groups = target.columns[by] if by else None
    return Loaded(assessor, target.columns[shown], groups, dict(known.items()), notes)


def _predictions(
    file: OwnFile, features: Any, decision: str | None, scores: list[str]
) -> Predictions:
    values = {name: tables.numbers(file.columns[name], str(file.path)) for name in scores}
    for name, column in values.items():
        if column is None or column.isna().any():
            row = file.columns.index[0 if column is None else column.isna().argmax()]
            raise InputError(f"{file.path}, column '{name}', row {row}: a number is needed here.")
    if decision:
        Classes([]).indices(file.columns[decision], f"{file.path}, column '{decision}',")
    return Predictions(
        pd.DataFrame(values) if scores else None,
        file.columns[decision] if decision else None,
        features,
    )


def _features(
    source: OwnFile, target: OwnFile, names: list[str], options: Options
) -> tuple[Any, Any]:
    if (source.matrix is None, source.images is None) != (
        target.matrix is None,
        target.images is None,
    ):
        raise InputError(f"{source.path} and {target.path} must hold features of the same kind.")
    if source.images and target.images:
        os.environ.setdefault(
            "TRANSFORMERS_VERBOSITY", "error"
        )  # it warns of the unused classifier
        from shiftbound.features.images import encode
        from shiftbound.features.weights import weights_folder

        weights = weights_folder(options.weights, "--weights")
        precision = resolve_precision("auto", "cpu")
        rows = encode(source.images + target.images, weights, precision=precision)["features"]
        return rows[: len(source.images)], rows[len(source.images) :]
    if source.matrix is not None:
        return source.matrix, with_columns_of(source.matrix, target.matrix, str(target.path))
    if not names:
        return None, None
    first, second = (file.columns[names].copy() for file in (source, target))
    for name in names:  # here, a bad cell can still be named with its file
        ours, theirs = (
            tables.numbers(file.columns[name], str(file.path)) for file in (source, target)
        )
        if ours is not None and theirs is None:
            raise InputError(
                f"The column '{name}' has numbers in {source.path}, but text in {target.path}."
            )
        if ours is not None:
            first[name], second[name] = ours, theirs
    return first, second


def _listed(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
