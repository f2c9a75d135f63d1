"""Catch a source that the model was trained on. Its error there says nothing of new rows."""

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.estimators.evidence import Array

_HARMLESS_SHARE = 0.03


def check_overlap(source: Array, train: Array) -> None:
    """The arguments are hashes of rows with their labels.

    In a table of a few categories, equal rows occur by chance. They then do so within `train` too,
    and a new row matches it about as often as one of its own rows matches another.
    """
    shared = float(np.isin(source, train).mean())
    by_chance = float(pd.Series(train).duplicated(keep=False).mean())
    noise = np.sqrt(by_chance * (1 - by_chance) * (1 / len(source) + 2 / len(train)))
    if shared > by_chance + 4 * noise + _HARMLESS_SHARE:
        raise InputError(
            f"{shared:.0%} of the source's rows are also in train, where chance explains "
            f"{by_chance:.0%}. The source must be rows that the model has not seen: remove them."
        )
