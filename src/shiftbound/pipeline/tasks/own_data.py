"""A user's own files as the domains of a study."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from shiftbound._support.errors import InputError
from shiftbound.data.domain import Domain, Items
from shiftbound.pipeline.artifacts import Array, Artifact, RawDomain, Sample, UnlabelledSample
from shiftbound.pipeline.tasks.reading import pack_domain
from shiftbound.settings.study import OwnColumns

if TYPE_CHECKING:
    from shiftbound.data.inputs.own_files import OwnFile

MIN_ROWS = 40


@dataclass(frozen=True)
class Layout(Artifact):
    """One domain's feature columns, as they look on their own."""

    name: str
    form: str
    kinds: dict[str, Any]
    constant: list[str]


@dataclass(frozen=True)
class OwnDomain(RawDomain):
    numeric: int | None = None
    groups: Array | None = None
    notes: list[str] = field(default_factory=list)


def layout(path: Path, domain: str, columns: OwnColumns) -> Layout:
    from shiftbound.data.inputs.domains import read_domain_rows
    from shiftbound.data.inputs.schema import Schema

    file = read_domain_rows(path, domain, columns.domain)
    if file.matrix is not None:
        return Layout(domain, f"rows of the shape {file.matrix.shape[1:]}", {}, [])
    table = file.table
    taken = [table.find(name, (), "the config") for name in (columns.domain, columns.group)]
    schema = Schema.of(table).only({*table.frame.columns} - {*taken, _label_column(file, columns)})
    values = schema.settle(table)[0].nunique()
    constant = [*values.index[values < 2], *schema.named("empty")]
    return Layout(domain, file.form, dict(schema.kinds), constant)


def own_domain(
    path: Path, domain: str, columns: OwnColumns, layouts: list[Layout], max_rows: int | None
) -> OwnDomain:
    """`layouts` are those of all the domains; images need none.

    Repeated images are dropped. Equal rows of a table are kept: there they occur by chance.
    """
    from shiftbound.data.classes import classes_in
    from shiftbound.data.inputs.domains import read_domain_rows

    file = read_domain_rows(path, domain, columns.domain)
    table, column = file.table, _label_column(file, columns)
    classes = classes_in(table.needed(column), table.where(column)) if column else None
    labels = np.zeros(len(table), np.int64)  # a placeholder, which `aligned` removes
    if column and classes:
        labels = classes.complete_indices(table.frame[column], table.where(column))
    items, numeric, notes = _items(file, columns, layouts)
    # A row's position is in the user's file, which may hold other domains too.
    places = table.frame.index.to_numpy() - (file.matrix is None)
    rows = Domain(items, labels, tuple(map(str, classes.names if classes else ())), places)
    rows = rows.without_duplicates() if file.images else rows
    if len(rows) < MIN_ROWS:
        raise InputError(
            f"{table.name} has {len(rows)} rows, and a domain needs {MIN_ROWS}. Add rows, or "
            "list the other domains under `domains`."
        )
    kept = rows.shuffled(max_rows)
    raw = replace(
        pack_domain(domain, kept),
        rows_read=len(labels),
        duplicates=len(labels) - len(rows),
        labelled=bool(classes),
        width=None if isinstance(items, list) else items.shape[1],
    )
    groups = _groups(file, columns.group)
    groups = None if groups is None else groups[places.searchsorted(kept.first_positions)]
    return OwnDomain(**vars(raw), numeric=numeric, groups=groups, notes=[*table.notes, *notes])


def aligned(domain: OwnDomain, domains: list[OwnDomain], encoded: Sample | None) -> Sample:
    """The domain as a sample over the classes of all the domains; without labels if it has none."""
    import pandas as pd

    from shiftbound.data.classes import classes_in

    # Like spellings are two classes only where one file keeps them apart.
    names = pd.Series([name for other in domains for name in other.classes], dtype=object)
    merged = [classes_in(pd.Series(other.classes, dtype=object), "", ()) for other in domains]
    apart = {
        name
        for other, classes in zip(domains, merged, strict=True)
        for name in other.classes
        if [*map(classes.index, other.classes)].count(classes.index(name)) > 1
    }
    classes = classes_in(names, "The labels of the files", apart)
    labels = None
    if domain.labelled:
        own = pd.Series(domain.classes, dtype=object)
        labels = classes.complete_indices(own, f"The classes of '{domain.name}'")[domain.labels]
    sample = Sample.of_domain(domain, encoded.inputs if encoded else domain.items["pixels"], labels)
    return replace(sample, classes=[*classes.names], numeric=domain.numeric, groups=domain.groups)


def standardised(sample: Sample, source: UnlabelledSample) -> Sample:
    """By the source's statistics alone, so that the prior stays independent of the target."""
    from shiftbound.features.standardising import Standardiser

    return replace(sample, inputs=Standardiser(source.inputs, source.numeric)(sample.inputs))


def _label_column(file: OwnFile, columns: OwnColumns) -> str | None:
    from shiftbound.data.inputs.table import plain_name

    if columns.label and file.images is None:
        return file.table.find(None, [plain_name(columns.label)], "the key 'label'")
    return file.label_column(None, "the key 'label'")


def _items(
    file: OwnFile, columns: OwnColumns, layouts: list[Layout]
) -> tuple[Items, int | None, list[str]]:
    """The rows; how many of their first features are numbers, if not all are; and notes."""
    from shiftbound.data.inputs.domains import shared_schema
    from shiftbound.features.tabular import table_features

    forms = {each.form: each.name for each in layouts}
    if len(forms) > 1 or (file.images is None) != bool(layouts):
        described = "; ".join(f"'{name}' has {form}" for form, name in forms.items())
        raise InputError(f"files: the domains must be of one kind. {described or file.table.name}")
    if file.images is not None:
        return [*map(Path.read_bytes, file.images)], None, []
    if file.matrix is not None:
        return file.matrix.reshape(len(file.table), -1).astype(np.float32), None, []
    table = file.table
    schema, notes = shared_schema([e.kinds for e in layouts], [e.constant for e in layouts])
    if columns.as_text:
        names = (
            [table.find(columns.text, (), "text_column")] if columns.text else schema.named("text")
        )
        if len(names) != 1:
            raise InputError(f"{table.name}: name the column to encode with text_column.")
        texts = table.needed(str(names[0])).astype("str").fillna("")
        return [text.encode() for text in texts], None, [f"Encoded the column '{names[0]}'."]
    if not schema.features:
        raise InputError(f"{table.name} has no feature columns. {' '.join(notes[1:])}")
    frame, remarks = schema.settle(table)
    matrix, numeric = table_features(frame)
    return matrix, numeric if numeric < frame.shape[1] else None, notes + remarks


def _groups(file: OwnFile, given: str | None) -> Array | None:
    """A number for each group. A row with a blank is a group of its own."""
    if (column := file.table.find(given, (), "group_column")) is None:
        return None
    codes, _ = file.table.needed(column).factorize()
    return np.asarray(np.where(codes < 0, len(codes) + np.arange(len(codes)), codes))
