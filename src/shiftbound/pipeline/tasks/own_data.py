"""A user's own files as the domains of a study."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from shiftbound._support.errors import InputError
from shiftbound.data.domain import Domain
from shiftbound.pipeline.artifacts import RawDomain, Sample, UnlabelledSample
from shiftbound.pipeline.tasks.reading import pack_domain

MIN_ROWS = 40


@dataclass(frozen=True)
class OwnDomain(RawDomain):
    columns: list[str] = field(default_factory=list)
    """The name and kind of each feature column."""
    numeric: int | None = None


def own_domain(path: Path, domain: str, label: str | None, max_rows: int | None) -> OwnDomain:
    """Repeated images are dropped. Equal rows of a table are kept: there they occur by chance."""
    from shiftbound.data.classes import classes_in
    from shiftbound.data.inputs.own_files import read_own
    from shiftbound.data.inputs.schema import Schema
    from shiftbound.features.tabular import table_features

    file = read_own(path)
    table, column = file.table, file.label_column(label if label in file.table else None, "label")
    classes = classes_in(table.needed(column), table.where(column)) if column else None
    labelled = bool(classes)
    labels = np.zeros(len(table), np.int64)  # a placeholder, which `aligned` removes
    if column and classes:
        labels = classes.complete_indices(table.frame[column], table.where(column))
    names = tuple(map(str, classes.names if classes else ()))
    kinds: list[str] = []
    numeric_count = None
    if file.images:
        rows = Domain([*map(Path.read_bytes, file.images)], labels, names).without_duplicates()
    elif file.matrix is not None:
        rows = Domain(file.matrix.reshape(len(labels), -1).astype(np.float32), labels, names)
        kinds = [f"X of shape {file.matrix.shape[1:]}"]
    else:
        schema = Schema.of(table).only({*table.frame.columns} - {column})
        columns, numeric = sorted(schema.features), schema.named("number")
        matrix = table_features(schema.settle(table)[0][columns])[0]
        rows = Domain(matrix, labels, names)
        kinds = [f"{name} ({'numbers' if name in numeric else 'text'})" for name in columns]
        numeric_count = len(numeric) if len(numeric) < len(columns) else None
    if len(rows) < MIN_ROWS or not (kinds or file.images):
        raise InputError(
            f"{path} needs feature columns and at least {MIN_ROWS} rows. It has {len(rows)} rows."
        )
    raw = replace(
        pack_domain(domain, rows.shuffled(max_rows)),
        rows_read=len(labels),
        duplicates=len(labels) - len(rows),
        labelled=labelled,
        width=None if isinstance(rows.items, list) else rows.items.shape[1],
    )
    return OwnDomain(**vars(raw), columns=kinds, numeric=numeric_count)


def aligned(domain: OwnDomain, domains: list[OwnDomain], encoded: Sample | None) -> Sample:
    """The domain as a sample over the classes of all the domains; without labels if it has none."""
    for other in domains:
        if differing := set(domain.columns) ^ set(other.columns):
            raise InputError(
                f"files: '{domain.name}' and '{other.name}' must have the same columns, "
                f"but differ in {sorted(differing)}."
            )
    classes = sorted({name for other in domains for name in other.classes})
    inputs = encoded.inputs if encoded else domain.items["pixels"]
    labels = np.searchsorted(classes, domain.classes)[domain.labels] if domain.labelled else None
    sample = Sample.of_domain(domain, inputs, labels)
    return replace(sample, classes=classes, numeric=domain.numeric)


def standardised(sample: Sample, source: UnlabelledSample) -> Sample:
    """By the source's statistics alone, so that the prior stays independent of the target."""
    from shiftbound.features.standardising import Standardiser

    return replace(sample, inputs=Standardiser(source.inputs, source.numeric)(sample.inputs))
