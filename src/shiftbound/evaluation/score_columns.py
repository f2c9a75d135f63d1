"""Which of a file's columns hold scores, and of which classes."""

import re
from typing import Any

import pandas as pd

from shiftbound.data import tables
from shiftbound.data.classes import canonical, distinct
from shiftbound.data.own_files import OwnFile

_SCORE = re.compile(r"(p|prob|proba|probability|logit)(?:[_:.](.+))?")


def score_columns(source: OwnFile, given: str | None, classes: list[Any]) -> list[str]:
    if given:
        return [str(source.column(given, (), "--score"))]
    matches = [match for name in source.columns if (match := _SCORE.fullmatch(name))]
    known = {_key(name) for name in classes}
    for prefix in dict.fromkeys(match[1] for match in matches):
        group = [match for match in matches if match[1] == prefix]
        suffixes = [match[2] for match in group if match[2]]
        numbered = len(suffixes) > 1 and suffixes == [*map(str, range(len(suffixes)))]
        if numbered or any(_key(suffix) in known for suffix in suffixes):
            return [match[0] for match in group if match[2]]
        if not suffixes and prefix != "p" and len(classes) <= 2:
            return [prefix]
    return []


def classes_of(scores: list[str], labels: pd.Series) -> list[Any] | None:
    """From the names of the score columns, where they have the classes in them."""
    present = {_key(name): name for name in distinct(labels)}
    suffixes = [match[2] for name in scores if (match := _SCORE.fullmatch(name)) and match[2]]
    classes = [present.get(_key(suffix), suffix) for suffix in suffixes]
    if not any(_key(suffix) in present for suffix in suffixes):
        return None
    if len(classes) == 1:  # the one column is the positive class's
        return [name for name in present.values() if name != classes[0]] + classes
    return classes


def are_logits(scores: list[str]) -> bool | None:
    """None if the columns' names do not say."""
    if not any(map(_SCORE.fullmatch, scores)):
        return None
    return all(name.startswith("logit") for name in scores)


def _key(label: object) -> str:
    return tables.plain_name(canonical(label))
