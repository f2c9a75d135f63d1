"""The columns that identify a row, and those that several tables derive."""

import pandas as pd

from shiftbound.pipeline.planning.families import UNSCALED
from shiftbound.settings.objectives import CONTROL, NOTHING_SWEPT

DOMAINS = ["dataset", "source", "target"]
PAIR = [*DOMAINS, "source_half", "target_half"]
RUN = [*PAIR, "family", "scenario", "model", "split_seed", "seed"]
CASE = [label for label in RUN if label != "dataset"]
"""What a run has in common with its like in another dataset of the same family."""
_BUILT_IN = {"dann": "DANN", "source_only": "source only", CONTROL: "no penalty"}


def pair_names(frame: pd.DataFrame) -> pd.Series:
    sources = frame["source"].mask(frame["scenario"] == "multi_source", "all others")
    return sources + " → " + frame["target"]


def method_names(frame: pd.DataFrame) -> pd.Series:
    """`my_file.py:mean_gap` is `mean gap`, unless another method would then share its name."""
    methods = frame["method"].drop_duplicates()
    functions = methods.str.rpartition(".py:")[2].str.replace("_", " ")
    names = methods.mask(methods.str.contains(".py:", regex=False), functions).replace(_BUILT_IN)
    names = names.mask(names.duplicated(keep=False), methods)
    return frame["method"].map(dict(zip(methods, names, strict=True)))


def trainings(frame: pd.DataFrame, sd: bool = True, damping: bool = True) -> pd.Series:
    """How each posterior was trained, like `entropy, weight=0.1, SD 0.01, damping 0.1`."""
    names = method_names(frame) + (", " + frame["swept"]).where(frame["swept"] != NOTHING_SWEPT, "")
    if sd:
        names += frame["prior_sd"].map(", SD {:g}".format)
    if damping:
        names += frame["damping"].map(", damping {:g}".format)
    return names.mask(frame["method"] == "source_only", _BUILT_IN["source_only"])


def short_trainings(frame: pd.DataFrame) -> pd.Series:
    """Without the prior's SD or the damping, where all the adapted posteriors have the same."""
    varies = frame.loc[frame["method"] != "source_only", ["prior_sd", "damping"]].nunique() > 1
    return trainings(frame, varies["prior_sd"], varies["damping"])


def without_unscaled_twins(rows: pd.DataFrame) -> pd.DataFrame:
    """For what pools all families, so that no pair counts twice."""
    return rows[~rows["family"].str.endswith(UNSCALED)]


def with_learning_check(models: pd.DataFrame) -> pd.DataFrame:
    """A model has learned if it makes at most half the mistakes of the best constant guess."""
    return models.assign(learned=models["source_error"] <= models["majority_error"] / 2)
