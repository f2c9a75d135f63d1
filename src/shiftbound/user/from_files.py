"""From a user's two files to an assessor."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shiftbound.data import tables
from shiftbound.data.classes import Classes, canonical, distinct
from shiftbound.data.own_files import LABEL_NAMES, OwnFile, read_own
from shiftbound.errors import InputError
from shiftbound.user.arrays import FeatureMap, with_columns_of
from shiftbound.user.assessor import MIN_SOURCE_ROWS, Assessor
from shiftbound.user.predictions import Predictions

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
_SCORE = re.compile(r"(p|prob|proba|probability|logit)(?:[_:.](.+))?")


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
    scores = _score_columns(source, options, distinct(source.columns[label]))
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
        assessor = _train(features, labels, options.seed)
        notes = ["Assessed: a logistic regression trained on 70% of the source."]
    elif predicted:
        sides = [
            _predictions(file, rows, decision, scores)
            for file, rows in zip((source, target), features, strict=True)
        ]
        classes = _classes_of(scores, labels)
        logits = (
            all(name.startswith("logit") for name in scores)
            if any(map(_SCORE.fullmatch, scores))
            else None
        )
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


def _score_columns(source: OwnFile, options: Options, classes: list[Any]) -> list[str]:
    if options.score:
        return [str(source.column(options.score, (), "--score"))]
    matches = [match for name in source.columns if (match := _SCORE.fullmatch(name))]
    known = {_key(name) for name in classes}
    for prefix in dict.fromkeys(match[1] for match in matches):
        group = [match for match in matches if match[1] == prefix]
        suffixes = [match[2] for match in group if match[2]]
        numbered = len(suffixes) > 1 and suffixes == [*map(str, range(len(suffixes)))]
        if numbered or any(_key(suffix) in known for suffix in suffixes):
            return [match[0] for match in group if match[2]]
        if not suffixes and prefix != "p" and len(classes) <= 2:
            return [prefix]
    return []


def _classes_of(scores: list[str], labels: pd.Series) -> list[Any] | None:
    """From the names of the score columns, where they have the classes in them."""
    present = {_key(name): name for name in distinct(labels)}
    suffixes = [match[2] for name in scores if (match := _SCORE.fullmatch(name)) and match[2]]
    classes = [present.get(_key(suffix), suffix) for suffix in suffixes]
    if not any(_key(suffix) in present for suffix in suffixes):
        return None
    if len(classes) == 1:  # the one column is the positive class's
        return [name for name in present.values() if name != classes[0]] + classes
    return classes


def _key(label: object) -> str:
    return tables.plain_name(canonical(label))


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
        from shiftbound.features.images import encode
        from shiftbound.features.weights import weights_folder

        weights = weights_folder(options.weights, "--weights")
        return encode(source.images, weights)["features"], encode(target.images, weights)[
            "features"
        ]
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


def _train(features: tuple[Any, Any], labels: pd.Series, seed: int) -> Assessor:
    from sklearn.linear_model import LogisticRegression

    from shiftbound.data.splits import split_rows

    if features[0] is None:
        raise InputError("--train needs feature columns, and the source has none.")
    if len(labels) < (least := 4 * MIN_SOURCE_ROWS):
        raise InputError(
            f"--train needs at least {least} source rows, and there are {len(labels)}."
        )
    classes, feature_map = Classes(distinct(labels)), FeatureMap(features[0])
    indices = classes.indices(labels, "The labels")
    source, target = feature_map(features[0], "the source"), feature_map(features[1], "the target")
    seen, unseen = split_rows(len(labels), 0.7, seed)
    if len(np.unique(indices[seen])) < 2:
        raise InputError("--train needs at least two classes in the source.")
    model = LogisticRegression(max_iter=1000).fit(source[seen], indices[seen])
    raw = features[0].iloc if isinstance(features[0], pd.DataFrame) else features[0]
    return Assessor(
        Predictions(model.predict_proba(source[unseen]), features=raw[unseen]),
        labels.iloc[unseen],
        Predictions(model.predict_proba(target), features=features[1]),
        train=(raw[seen], labels.iloc[seen]),
        classes=[classes.names[index] for index in model.classes_],
        seed=seed,
    )


def _listed(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
