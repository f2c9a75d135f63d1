"""A user's table, `.npz` file or folder of images, with the role of each column worked out."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shiftbound._support.errors import InputError
from shiftbound.data import files, tables
from shiftbound.data.pictures import decode

LABEL_NAMES = ("label", "labels", "y", "y_true", "target", "class")
_FEATURE_NAMES = ("x", "features")
_IDENTIFIER = r"(.*[_.])?(id|uuid|guid)|id_.*|index|row|row_number|unnamed.*|file|filename|path"
_TIME = r"(.*_)?(date|datetime|timestamp)|time|week|month|(created|updated)_at"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAYS = (
    r"\d{4}[-/]\d\d?|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d{4}-W\d\d",
    rf"\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH}[- ](\d\d?,? )?\d{{4}}",
)
_DATE = rf"(?i)({'|'.join(_DAYS)})([ T]\d\d?:\d\d.*)?"


@dataclass(frozen=True)
class OwnFile:
    path: Path
    columns: pd.DataFrame
    """Labels, predictions and identifiers; for a table, its features too."""
    matrix: NDArray[Any] | None = None
    images: list[bytes] | None = None

    def column(self, given: str | None, usual: Sequence[str], option: str) -> str | None:
        """The column that was asked for by `option`, or else the one with a usual name."""
        if given:
            if tables.plain_name(given) not in self.columns:
                listed = ", ".join(self.columns.columns[:30])
                raise InputError(
                    f"{option}: {self.path} has no column '{given}'. It has: {listed}."
                )
            return tables.plain_name(given)
        found = [name for name in usual if name in self.columns]
        if len(found) > 1:
            raise InputError(
                f"{self.path} has the columns {' and '.join(found)}. Choose one with {option}."
            )
        return found[0] if found else None

    def bookkeeping(self) -> list[str]:
        """Columns that name or date a row. As features, they would make any batch look shifted."""
        return [name for name in self.columns if _is_bookkeeping(name, self.columns[name])]


def read_own(path: Path) -> OwnFile:
    if path.is_dir():
        return _read_images(path)
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if path.suffix.lower() == ".npz":
        return _read_arrays(path)
    if path.suffix.lower() not in tables.SUFFIXES:
        raise InputError(
            f"{path} is not one of: {', '.join(tables.SUFFIXES)}, .npz, a folder of images."
        )
    return OwnFile(path, tables.read_table(path))


def _read_arrays(path: Path) -> OwnFile:
    """`X` holds features. Any array of one value per row is a column, and so is each column of
    `probabilities` or `logits`, which `classes` may name.
    """
    try:
        with np.load(path, allow_pickle=False) as stored:
            arrays = {name.lower(): stored[name] for name in stored.files}
    except (ValueError, OSError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path} as arrays of numbers or text: {error}") from error
    matrix = next((arrays.pop(name) for name in _FEATURE_NAMES if name in arrays), None)
    classes, columns = arrays.pop("classes", None), {}
    for name, array in arrays.items():
        if array.ndim and array.size == len(array):
            columns[{"probabilities": "probability", "logits": "logit"}.get(name, name)] = (
                array.ravel()
            )
        elif array.ndim == 2 and name in ("probabilities", "logits"):
            prefix = "logit" if name == "logits" else "probability"
            if classes is not None and len(classes) != array.shape[1]:
                raise InputError(
                    f"{path} has {len(classes)} classes for {array.shape[1]} columns of {name}."
                )
            names = range(array.shape[1]) if classes is None else classes
            columns |= {
                tables.plain_name(f"{prefix}_{n}"): v for n, v in zip(names, array.T, strict=True)
            }
    lengths = {name: len(values) for name, values in columns.items()}
    lengths |= {} if matrix is None else {"X": len(matrix)}
    if len(set(lengths.values())) != 1:
        raise InputError(
            f"{path} needs arrays with the same number of rows, such as X and y. It has {lengths}."
        )
    return OwnFile(path, pd.DataFrame(columns, pd.RangeIndex(max(lengths.values()))), matrix)


def _read_images(folder: Path) -> OwnFile:
    """A subfolder's name is its images' label. `predictions.csv` may add columns, by `file`."""
    pictures = files.matching(folder.resolve(), r"[^/]+\.(jpe?g|png|bmp|webp|gif|tiff?)")
    for name, content in pictures.items():
        decode(content, name)
    names = [PurePosixPath(*PurePosixPath(name).parts[1:]) for name in pictures]
    columns = pd.DataFrame({"file": map(str, names)}, pd.RangeIndex(1, len(names) + 1))
    if labels := [name.parts[0] for name in names if len(name.parts) > 1]:
        rows = [
            len(name.parts) > 1 for name in names
        ]  # a picture beside the class folders is a stray
        columns, pictures = (
            columns[rows].assign(label=labels),
            {k: v for (k, v), keep in zip(pictures.items(), rows, strict=True) if keep},
        )
    if (listing := folder / "predictions.csv").exists():
        listed = OwnFile(listing, tables.read_table(listing))
        extra = listed.columns.set_index(listed.column("file", (), "The images' paths"))
        if unlisted := [name for name in columns["file"] if name not in extra.index]:
            raise InputError(f"{listing} has no row for {unlisted[0]}.")
        if extra.index.has_duplicates:
            raise InputError(
                f"{listing} has two rows for {extra.index[extra.index.duplicated()][0]}."
            )
        columns = columns.drop(columns=extra.columns, errors="ignore").join(extra, on="file")
    return OwnFile(folder, columns, images=list(pictures.values()))


def _is_bookkeeping(name: str, column: pd.Series) -> bool:
    if re.fullmatch(f"{_IDENTIFIER}|{_TIME}", name) or column.dtype.kind == "M":
        return True
    text = column.dropna().head(2000).astype(str)
    if len(text) and text.str.fullmatch(_DATE).all():
        return True
    if len(text) < 10 or not text.is_unique:
        return False
    if text.str.fullmatch(r"\d{1,18}").all():
        return bool(text.astype("int64").is_monotonic_increasing)
    return bool(
        text.str.fullmatch(r"\S*\d\S*").all()
        and pd.to_numeric(text.str.replace(",", "."), errors="coerce").isna().mean() > 0.5
    )
