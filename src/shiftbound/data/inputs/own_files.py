"""A user's table, `.npz` file or folder of images."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shiftbound._support.errors import InputError
from shiftbound.data.inputs.image_folders import read_image_folder
from shiftbound.data.inputs.parquet import parquet_parts
from shiftbound.data.inputs.table import Table
from shiftbound.data.inputs.tables import read_table

LABEL_NAMES = ("label", "labels", "y", "y_true", "target", "class")
_RARER_LABEL_NAMES = ("true_label", "ground_truth", "actual", "truth", "y_test")
_FEATURE_NAMES = ("x", "features")
_SCORE_NAMES = {"probabilities": "probability", "logits": "logit"}


@dataclass(frozen=True)
class OwnFile:
    table: Table
    """Labels, predictions and identifiers; for a table, its features too."""
    matrix: NDArray[Any] | None = None
    images: Sequence[Path] | None = None

    @property
    def form(self) -> str:
        if self.images is not None:
            return "images"
        return "a table" if self.matrix is None else "a matrix X"

    def label_column(self, given: str | None, option: str) -> str | None:
        found = self.table.find(given, LABEL_NAMES, option)
        return found or self.table.find(None, _RARER_LABEL_NAMES, option)


def read_own(path: Path) -> OwnFile:
    if path.is_dir() and not parquet_parts(path):
        table, images = read_image_folder(path)
        return OwnFile(table, images=images)
    if path.suffix.lower() == ".npz" and path.exists():
        return _read_arrays(path)
    return OwnFile(read_table(path))


def _read_arrays(path: Path) -> OwnFile:
    """`X` holds features. Any array of one value per row is a column, and so is each column of a
    matrix of scores, which `classes` may name.
    """
    try:
        with np.load(path, allow_pickle=False) as stored:
            arrays = {name.lower(): stored[name] for name in stored.files}
    except (ValueError, TypeError, OSError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path} as arrays of numbers or text: {error}") from error
    matrix = next((arrays.pop(name) for name in _FEATURE_NAMES if name in arrays), None)
    classes, columns = arrays.pop("classes", None), {}
    for name, array in arrays.items():
        prefix = _SCORE_NAMES.get(name, name)
        if array.ndim and array.size == len(array):
            columns[prefix] = array.ravel()
        elif array.ndim == 2:
            named = classes is not None and len(classes) == array.shape[1]
            if classes is not None and not named and name in _SCORE_NAMES:
                raise InputError(
                    f"{path} has {len(classes)} classes for {array.shape[1]} columns of {name}."
                )
            suffixes = (
                classes.astype(str) if classes is not None and named else range(array.shape[1])
            )
            columns |= {f"{prefix}_{n}": v for n, v in zip(suffixes, array.T, strict=True)}
    lengths = {name: len(values) for name, values in columns.items()}
    lengths |= {} if matrix is None else {"X": len(np.atleast_1d(matrix))}
    if len(set(lengths.values())) != 1:
        raise InputError(
            f"{path} needs arrays with the same number of rows, such as X and y. It has {lengths}."
        )
    frame = pd.DataFrame(columns, pd.RangeIndex(max(lengths.values())))
    return OwnFile(Table.of(str(path), frame), matrix)
