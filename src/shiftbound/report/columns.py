"""The columns that identify a row."""

import pandas as pd

Frames = dict[str, pd.DataFrame]
"""The collected rows, by table."""

DOMAINS = ["dataset", "source", "target"]
PAIR = [*DOMAINS, "source_half", "target_half"]
RUN = [*PAIR, "family", "scenario", "model", "split_seed", "seed"]


def pair_names(frame: pd.DataFrame) -> pd.Series:
    sources = frame["source"].mask(frame["scenario"] == "multi_source", "all others")
    return sources + " → " + frame["target"]


def method_names(frame: pd.DataFrame) -> pd.Series:
    return frame["method"].replace({"dann": "DANN", "source_only": "source only"})
