"""What a labeller sees of a target's rows, and digests that show whether those have changed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shiftbound._support.checksums import files_digest, short_digest
from shiftbound.evaluation.from_files import Loaded

_MOST_COLUMNS = 200


def shown_rows(loaded: Loaded, positions: Sequence[int]) -> pd.DataFrame:
    """IDs first. The model's outputs are left out, since a labeller tends to agree with them."""
    columns = dict.fromkeys([*loaded.identifiers, *_own_columns(loaded)])
    rows = loaded.file.table.frame.iloc[[*positions]][[*columns][:_MOST_COLUMNS]]
    if (images := loaded.file.images) is None:
        return rows
    return rows.assign(image_path=[str(images[position].absolute()) for position in positions])


def digests(loaded: Loaded) -> dict[str, str]:
    """Of each column, and of the matrix or the images."""
    file = loaded.file
    found = {name: _column_digest(file.table.frame[name]) for name in _own_columns(loaded)}
    if file.matrix is not None:
        found["X"] = short_digest(np.ascontiguousarray(file.matrix).data)
    if file.images is not None:
        found["the images"] = files_digest(file.images)
    return found


def _own_columns(loaded: Loaded) -> list[str]:
    return [name for name in loaded.file.table.frame if name not in loaded.answer_columns]


def _column_digest(column: pd.Series) -> str:
    """Numbers count by value, so that a file which was only saved again is the same."""
    codes, values = pd.factorize(column.astype("str"))
    numbers = pd.to_numeric(values, errors="coerce")
    texts = [
        text if np.isnan(number) else f"{number:.12g}"
        for text, number in zip(values, numbers, strict=True)
    ]
    return short_digest("\0".join(np.array([*texts, ""], object)[codes]).encode())
