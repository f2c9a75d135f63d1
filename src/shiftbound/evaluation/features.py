"""The rows' features: settled on the source, and turned into a matrix a block at a time."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from shiftbound._support.errors import InputError
from shiftbound._support.wording import listed
from shiftbound.data.inputs.schema import Schema
from shiftbound.data.inputs.table import Table, plain_name
from shiftbound.estimators.evidence import Array
from shiftbound.evaluation.arrays import as_array, as_frame, take
from shiftbound.features.feature_map import FeatureMap

_TABLE_COLUMNS = 256
"""A matrix with more columns is pixels or an embedding, and has no IDs among them."""
_FITTED_ROWS = 5000


@dataclass(frozen=True)
class Features:
    rows: Any
    """A settled frame, a matrix or a CSR array. None if there are no features."""
    columns: tuple[str, ...] = ()
    """Those of the source's feature columns that a frame has."""
    notes: tuple[str, ...] = ()


class FeatureReader:
    """`features` and `ids` name columns whose role is not to be worked out."""

    def __init__(
        self, source: Any, name: str, features: Collection[Any] = (), ids: Collection[Any] = ()
    ) -> None:
        self._given, self.schema = source is not None, Schema({})
        rows = None if source is None else _table_or_matrix(source, name)
        self._shape = None if rows is None or isinstance(rows, Table) else rows.shape[1]
        self._is_named = _is_named(source)
        self.notes: list[str] = []
        self._given_names: dict[Hashable, Hashable] = {}
        if isinstance(rows, Table):
            if (
                not self._is_named
                and rows.frame.shape[1] == 1
                and rows.frame.dtypes.iloc[0] == "str"
            ):
                features = rows.frame.columns  # texts, however short
            found = (
                [rows.find(str(column), (), option) for column in columns]
                for option, columns in (("features", features), ("ids", ids))
            )
            self.schema = Schema.of(rows, *([*filter(None, names)] for names in found))
            self._original = [*rows.frame.columns]
            frame = as_frame(source)
            given = range(rows.shape[1]) if frame is None else frame.columns
            if frame is not None or not self._is_named:
                self._given_names = {plain_name(column): column for column in given}
            if self._is_named or self.schema.named("identifier", "time"):
                self.notes += self.schema.describe()
        elif self._given and rows is None:
            self.notes.append(
                "The rows are neither a table nor an array, so no features were used."
            )
        self.source: Features = self._settled(rows, name)
        self.notes += self.source.notes

    def read(self, given: Any, name: str) -> Features:
        if self._given != (given is not None):
            raise InputError(
                "Only one of the source and the target has features. Give both or neither."
            )
        if self.source.rows is None:
            return Features(None)
        if _is_named(given) and self._is_named:
            return self._settled(_table_or_matrix(given, name), name)
        rows = _table_or_matrix(given if as_frame(given) is None else as_array(given), name)
        width = (
            rows.frame.shape[1] if isinstance(rows, Table) else getattr(rows, "shape", (0, 0))[1]
        )
        expected = self._shape or len(self._original)
        if width != expected:
            raise InputError(
                f"Each row of {name} has {width} values, but the source's have {expected}."
            )
        if self._shape:
            return Features(rows)
        frame = rows.frame if isinstance(rows, Table) else pd.DataFrame(as_array(rows))
        return self._settled(Table(name, frame.set_axis(self._original, axis=1), False), name)

    def given_name(self, column: Hashable) -> Hashable:
        """A column's name as the user wrote it, or its position."""
        return self._given_names.get(column, column)

    def _settled(self, rows: Any, name: str) -> Features:
        if not isinstance(rows, Table):
            return Features(rows)
        schema = self.schema.only(rows.frame.columns)
        frame, notes = schema.settle(rows)
        if absent := [column for column in self.schema.features if column not in rows]:
            notes.append(f"Not in {name}, so left out of the features: {listed(absent)}.")
        if extra := [column for column in rows.frame.columns if column not in self._original]:
            notes.append(f"Only in {name}, so left out of the features: {listed(extra)}.")
        return Features(frame if frame.shape[1] else None, tuple(frame.columns), tuple(notes))


class Encoder:
    """A `FeatureMap` whose result depends on neither the order nor the names of the columns."""

    def __init__(self, source: Features, columns: tuple[str, ...], fitted: Array) -> None:
        """Fitted on the first rows that `fitted` lists. Of a frame, only `columns` are used."""
        sample = take(source.rows, fitted[:_FITTED_ROWS])
        sample = sample[[*columns]] if columns else sample
        order = np.argsort(_fingerprints(sample), kind="stable")
        self._order = sample.columns[order] if columns else order
        self._map = FeatureMap(self._arranged(sample))
        self.width = self._map.width
        names = self._order.tolist()
        self.origins: list[Hashable] = [
            names[column] if isinstance(column, int) else column for column in self._map.columns
        ]
        """For each column of the matrix, the name or position of the one that it came from."""

    def __call__(self, features: Features, rows: Array) -> Array:
        return self._map(self._arranged(take(features.rows, rows)))

    def _arranged(self, rows: Any) -> Any:
        if not isinstance(rows, pd.DataFrame):
            return rows[:, self._order].astype(np.float32, copy=False)
        frame = rows[self._order]
        return frame.to_numpy() if (frame.dtypes == np.float32).all() else frame


def row_hashes(features: Features, columns: tuple[str, ...]) -> Array:
    """Equal for equal rows."""
    rows = features.rows
    if isinstance(rows, pd.DataFrame):
        return np.asarray(pd.util.hash_pandas_object(rows[[*columns]], index=False))
    if sparse.issparse(rows):
        weights = np.random.default_rng(0).random(rows.shape[1])
        return np.asarray(pd.util.hash_array(np.nan_to_num(rows @ weights)))
    return np.array([hash(row.astype(np.float32).tobytes()) for row in rows]).astype(np.uint64)


def _is_named(rows: Any) -> bool:
    has_records = isinstance(rows, list | tuple) and isinstance(rows[0], Mapping)
    return has_records or isinstance(rows, Table | Mapping) or as_frame(rows) is not None


def _table_or_matrix(rows: Any, name: str) -> Any:
    """None for rows, such as pictures or lists of several lengths, that only the model can read."""
    if isinstance(rows, Table):
        return rows
    if (frame := as_frame(rows)) is not None:
        return Table.of(name, frame)
    if sparse.issparse(rows) and rows.shape[1] > _TABLE_COLUMNS:
        return sparse.csr_array(rows)
    if isinstance(rows, Mapping):  # columns by name, unless they are a tokenizer's
        is_table = all(np.ndim(column[0]) == 0 for column in rows.values())
        return (
            Table.of(name, pd.DataFrame({key: [*rows[key]] for key in rows})) if is_table else None
        )
    if isinstance(rows, pd.Series):
        rows = rows.tolist()
    if isinstance(rows, list | tuple) and isinstance(rows[0], Mapping):
        return Table.of(name, pd.DataFrame(rows))
    try:
        is_text = isinstance(rows, list | tuple) and any(isinstance(r, str) for r in rows[:100])
        array = np.array(rows, object) if is_text else as_array(rows)
    except ValueError:
        return None
    array = array.reshape(len(array), -1)
    if array.dtype.kind in "biuf" and array.shape[1] > _TABLE_COLUMNS:
        return array
    frame = pd.DataFrame(array, copy=False).infer_objects()
    if array.dtype == object and not all(map(np.isscalar, frame.iloc[0].dropna())):
        return None
    return Table.of(name, frame, typed=False)


def _fingerprints(sample: Any) -> Array:
    """A number for each column that depends on its values alone."""
    weights = np.random.default_rng(0).random(sample.shape[0])
    if isinstance(sample, pd.DataFrame):
        sample = np.column_stack([*_as_numbers(sample)])
    values = sample if sparse.issparse(sample) else np.nan_to_num(sample.astype(np.float32), nan=0)
    return np.asarray(values.T @ weights)


def _as_numbers(frame: pd.DataFrame) -> Iterator[Array]:
    for _, column in frame.items():
        yield column.to_numpy() if column.dtype.kind == "f" else pd.factorize(column)[0]
