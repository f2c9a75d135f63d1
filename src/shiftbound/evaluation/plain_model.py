"""The model that `shiftbound estimate --train` fits and assesses."""

from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.data.classes import Classes, distinct
from shiftbound.data.splits import split_rows
from shiftbound.evaluation.arrays import FeatureMap
from shiftbound.evaluation.assessor import MIN_SOURCE_ROWS, Assessor
from shiftbound.evaluation.predictions import Predictions


def assess_plain_model(features: tuple[Any, Any], labels: pd.Series, seed: int) -> Assessor:
    from sklearn.linear_model import LogisticRegression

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
