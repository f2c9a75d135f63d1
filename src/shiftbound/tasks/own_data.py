"""A user's own files as the domains of a study."""

from pathlib import Path

import numpy as np

from shiftbound._support.errors import InputError
from shiftbound.data.classes import classes_in
from shiftbound.data.domain import Domain
from shiftbound.data.inputs.own_files import read_own
from shiftbound.data.inputs.schema import Schema
from shiftbound.features.standardising import Standardiser
from shiftbound.features.tabular import table_features
from shiftbound.study.result import Result
from shiftbound.tasks.reading import pack_domain

MIN_ROWS = 40


def own_domain(path: Path, domain: str, label: str | None, max_rows: int | None) -> Result:
    """Repeated images are dropped. Equal rows of a table are kept: there they occur by chance."""
    file = read_own(path)
    table, column = file.table, file.label_column(label if label in file.table else None, "label")
    classes = classes_in(table.needed(column), table.where(column)) if column else None
    labelled = bool(classes)
    labels = np.zeros(len(table), np.int64)  # a placeholder, which `aligned` removes
    if column and classes:
        labels = classes.complete_indices(table.frame[column], table.where(column))
    names = tuple(map(str, classes.names if classes else ()))
    layout: dict[str, object] = {}
    if file.images:
        rows = Domain([*map(Path.read_bytes, file.images)], labels, names).without_duplicates()
    elif file.matrix is not None:
        rows = Domain(file.matrix.reshape(len(labels), -1).astype(np.float32), labels, names)
        layout = {"columns": [f"X of shape {file.matrix.shape[1:]}"], "numeric": None}
    else:
        schema = Schema.of(table).only({*table.frame.columns} - {column})
        columns, numeric = sorted(schema.features), schema.named("number")
        matrix = table_features(schema.settle(table)[0][columns])[0]
        rows = Domain(matrix, labels, names)
        kinds = [f"{name} ({'numbers' if name in numeric else 'text'})" for name in columns]
        layout = {
            "columns": kinds,
            "numeric": len(numeric) if len(numeric) < len(columns) else None,
        }
    if len(rows) < MIN_ROWS or layout.get("columns") == []:
        raise InputError(
            f"{path} needs feature columns and at least {MIN_ROWS} rows. It has {len(rows)} rows."
        )
    result = pack_domain(rows.shuffled(max_rows))
    counts = {"rows_read": len(labels), "duplicates": len(labels) - len(rows)}
    result.values |= counts | layout | {"name": domain, "labelled": labelled}
    if not isinstance(rows.items, list):
        result.values["width"] = rows.items.shape[1]
    return result


def aligned(domain: Result, domains: list[Result], encoded: Result | None = None) -> Result:
    """The domain as a sample over the classes of all the domains; without labels if it has none."""
    for other in domains:
        if differing := set(domain.values.get("columns", ())) ^ set(
            other.values.get("columns", ())
        ):
            pair = f"'{domain.values['name']}' and '{other.values['name']}'"
            raise InputError(
                f"files: {pair} must have the same columns, but differ in {sorted(differing)}."
            )
    classes = sorted({name for other in domains for name in other.values["classes"]})
    arrays = {"inputs": encoded.arrays["inputs"] if encoded else domain.arrays["pixels"]}
    if domain.values["labelled"]:
        arrays["labels"] = np.searchsorted(classes, domain.values["classes"])[
            domain.arrays["labels"]
        ]
    return Result(arrays, classes=classes, numeric=domain.values.get("numeric"))


def standardised(sample: Result, source: Result) -> Result:
    """By the source's statistics alone, so that the prior stays independent of the target."""
    scale = Standardiser(source.arrays["inputs"], source.values["numeric"])
    return Result({**sample.arrays, "inputs": scale(sample.arrays["inputs"])}, **sample.values)
