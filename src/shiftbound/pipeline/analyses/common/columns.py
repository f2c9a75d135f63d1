"""The columns that identify a row, and those that several tables derive."""

import pandas as pd

DOMAINS = ["dataset", "source", "target"]
PAIR = [*DOMAINS, "source_half", "target_half"]
RUN = [*PAIR, "family", "scenario", "model", "split_seed", "seed"]


def pair_names(frame: pd.DataFrame) -> pd.Series:
    sources = frame["source"].mask(frame["scenario"] == "multi_source", "all others")
    return sources + " → " + frame["target"]


def method_names(frame: pd.DataFrame) -> pd.Series:
    return frame["method"].replace({"dann": "DANN", "source_only": "source only"})


def with_learning_check(models: pd.DataFrame) -> pd.DataFrame:
    """A model has learned if it makes at most half the mistakes of the best constant guess."""
    return models.assign(learned=models["source_error"] <= models["majority_error"] / 2)
