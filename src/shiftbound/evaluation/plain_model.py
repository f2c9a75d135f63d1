"""The model that `shiftbound estimate --train` fits and assesses."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.data.classes import BLANK, classes_in
from shiftbound.data.inputs.table import Table
from shiftbound.data.splits import split_rows
from shiftbound.estimators.evidence import Array
from shiftbound.evaluation.assessor import MIN_SOURCE_ROWS, Assessor, Reading
from shiftbound.evaluation.features import Encoder, FeatureReader, Features
from shiftbound.evaluation.outputs import Told
from shiftbound.evaluation.predictions import Predictions

_TRAINING_CELLS, _BLOCK_ROWS = 100_000_000, 10_000


def with_plain_model(
    sides: tuple[Any, Any], labels: pd.Series, reading: Reading, seed: int, name: str
) -> tuple[Assessor, Predictions, Array]:
    """Fit on 70% of the source. Gives the rest as an assessor, the outputs on the target, and the
    positions of that rest.
    """
    from sklearn.linear_model import LogisticRegression

    reader = FeatureReader(sides[0], name, reading.features, reading.ids)
    source, target = reader.source, reader.read(sides[1], "the target")
    if target.rows is None:
        raise InputError("--train needs feature columns that the source and the target share.")
    classes = classes_in(labels, f"The labels of {name}")
    indices = classes.indices(labels)
    labelled = np.flatnonzero(indices != BLANK)
    if len(labelled) < (least := 4 * MIN_SOURCE_ROWS):
        raise InputError(
            f"--train needs at least {least} labelled source rows, and there are {len(labelled)}."
        )
    seen, unseen = (labelled[part] for part in split_rows(len(labelled), 0.7, seed))
    encoder = Encoder(source, target.columns, seen)
    seen = seen[: _TRAINING_CELLS // encoder.width]
    if len(np.unique(indices[seen])) < 2:
        raise InputError("--train needs at least two classes in the source.")
    model = LogisticRegression(max_iter=1000).fit(encoder(source, seen), indices[seen])

    def scores(features: Features, rows: Array) -> Array:
        blocks = np.array_split(rows, 1 + len(rows) // _BLOCK_ROWS)
        return np.concatenate([model.predict_proba(encoder(features, block)) for block in blocks])

    def part(rows: Array) -> Any:
        table = sides[0]
        return table.with_frame(table.frame.iloc[rows]) if isinstance(table, Table) else table[rows]

    names = [classes.names[index] for index in model.classes_]
    reading = replace(reading, told=Told(names, "probabilities", reading.told.threshold))
    if isinstance(sides[0], Table):  # a part of the source must not be read in another way
        aside = reader.schema.named("identifier", "time")
        reading = replace(reading, features=reader.schema.features, ids=aside)
    assessor = Assessor(
        Predictions(scores(source, unseen), features=part(unseen)),
        labels.iloc[unseen],
        reading,
        train=(part(seen), labels.iloc[seen]),
        seed=seed,
        name=name,
    )
    if blank := len(labels) - len(labelled):
        assessor.notes.append(f"Left out of {name}: {blank:,} rows with no label.")
    on_target = scores(target, np.arange(len(target.rows)))
    return assessor, Predictions(on_target, features=sides[1]), unseen
