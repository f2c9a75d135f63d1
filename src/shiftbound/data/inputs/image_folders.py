"""A folder of images. A subfolder's name is its images' label."""

from pathlib import Path, PurePosixPath

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.wording import counted, listed
from shiftbound.data.files import walk
from shiftbound.data.inputs.table import Table
from shiftbound.data.inputs.tables import read_table

_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".webp"),
    *(".gif", ".tif", ".tiff", ".avif", ".ppm", ".pgm"),
)
_LISTING = "predictions.csv"


def read_image_folder(folder: Path) -> tuple[Table, list[Path]]:
    """The table has `file`, any `label`, and the columns of a `predictions.csv` in the folder."""
    names = sorted(path.relative_to(folder).as_posix() for path in walk(folder))
    pictures = [name for name in names if name.lower().endswith(_SUFFIXES)]
    if not pictures:
        raise InputError(f"The folder {folder} holds neither images nor Parquet files.")
    in_classes = [name for name in pictures if "/" in name]
    # A few pictures beside the class folders are strays. More are rows without a label.
    if len(in_classes) > 0.9 * len(pictures):
        pictures = in_classes
    frame = pd.DataFrame({"file": pictures}, pd.RangeIndex(1, len(pictures) + 1))
    if in_classes:
        frame["label"] = [name.partition("/")[0] if "/" in name else None for name in pictures]
    if _LISTING in names:
        extra = _listing(folder, pictures)
        frame = frame.drop(columns=extra.columns, errors="ignore").join(extra, on="file")
    notes = []
    if ignored := sorted({*names} - {*pictures, _LISTING}):
        notes.append(f"{folder}: {counted(len(ignored), 'file')} not read: {listed(ignored, 3)}.")
    return Table(str(folder), frame, False, tuple(notes)), [folder / name for name in pictures]


def _listing(folder: Path, pictures: list[str]) -> pd.DataFrame:
    table = read_table(folder / _LISTING)
    files = [
        PurePosixPath(str(name).replace("\\", "/")).as_posix() for name in table.needed("file")
    ]
    extra = table.frame.drop(columns="file").set_axis(files)
    if unlisted := [name for name in pictures if name not in extra.index]:
        raise InputError(f"{table.name} has no row for {unlisted[0]}.")
    if extra.index.has_duplicates:
        raise InputError(
            f"{table.name} has two rows for {extra.index[extra.index.duplicated()][0]}."
        )
    return extra
