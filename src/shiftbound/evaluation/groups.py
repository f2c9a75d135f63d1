"""Estimates for each week, region or other group of the target's rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.data.classes import Classes, classes_in
from shiftbound.data.inputs.dates import in_order
from shiftbound.data.inputs.schema import Schema
from shiftbound.data.inputs.table import Table
from shiftbound.estimators.evidence import Array
from shiftbound.evaluation.assessment import Assessment
from shiftbound.evaluation.assessor import MIN_TARGET_ROWS, Assessor, Target

MAX_GROUPS = 500
BLANK_GROUP = "(blank)"
_LEAST_LIKE_ROWS, _TREE_ROWS = 50, 6000


@dataclass(frozen=True)
class Grouping:
    name: str
    target: pd.Series
    source: pd.Series | None = None
    """The same column of the source, if it has one."""


@dataclass(frozen=True)
class Group:
    key: Any
    rows: Array
    like_rows: Array | None
    """The source rows that it is compared with. None for the whole source."""
    found: Assessment | None
    """None if it has too few rows."""


def assess_groups(
    assessor: Assessor, target: Target, grouping: Grouping, method: str, delta: float
) -> tuple[list[Group], list[str]]:
    """The groups in their natural order, and notes.

    A segment is compared with the source's like rows, and a period with the whole source.
    """
    if len(grouping.target) != len(target):
        raise InputError(f"by has {len(grouping.target)} values for {len(target)} rows.")
    if (count := grouping.target.nunique()) > MAX_GROUPS:
        raise InputError(
            f"by: '{grouping.name}' has {count:,} values; the limit is {MAX_GROUPS}. "
            "Use a coarser column."
        )
    # NA is as likely to be North America as a blank, and either way the rows belong together.
    spelt_out = grouping.target.astype(object).where(grouping.target.notna(), BLANK_GROUP)
    keys = classes_in(spelt_out, "by", apart={"NA"})
    keys = Classes([*keys.names, BLANK_GROUP]) if keys.index(BLANK_GROUP) < 0 else keys
    members = keys.indices(spelt_out)
    members[members < 0] = keys.index(BLANK_GROUP)
    of_source = _source_members(assessor, target, grouping, keys, members)
    order, notes = _ordered(grouping.target, keys)
    groups = []
    for index in order:
        if not len(rows := np.flatnonzero(members == index)):
            continue
        like_rows = assessor.rows[of_source == index]
        like = like_rows if len(like_rows) >= _LEAST_LIKE_ROWS else None
        is_assessed = len(rows) >= MIN_TARGET_ROWS
        found = assessor.assess(target, method, delta, rows, like)[0] if is_assessed else None
        groups.append(Group(keys.names[index], rows, like, found))
    return groups, notes


def _ordered(values: pd.Series, keys: Classes) -> tuple[list[int], list[str]]:
    blank = keys.index(BLANK_GROUP)
    if isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
        listed = dict.fromkeys(map(keys.index, values.dtype.categories))
        return [*(index for index in listed if index >= 0), blank], []
    places = {str(key): index for index, key in enumerate(keys.names) if index != blank}
    names, doubt = in_order([*places])
    return [*map(places.__getitem__, names), blank], [doubt] if doubt else []


def _source_members(
    assessor: Assessor, target: Target, grouping: Grouping, keys: Classes, members: Array
) -> Array:
    """For each of `assessor.rows`, the index of its segment, or a negative number."""
    column = Table.of("by", grouping.target.to_frame(grouping.name), typed=False)
    if Schema.of(column).named("time"):
        return np.full(len(assessor.rows), -1)
    if grouping.source is not None:
        return keys.indices(grouping.source)[assessor.rows]
    return _inferred_members(assessor, target, members)


def _inferred_members(assessor: Assessor, target: Target, members: Array) -> Array:
    """Where the features decide a segment, as age does an age band, they find it in the source."""
    from sklearn.metrics import f1_score
    from sklearn.tree import DecisionTreeClassifier

    encoder, count = assessor.encoder(target), members.max() + 1
    if encoder is None:
        return np.full(len(assessor.rows), -1)
    sample = np.random.default_rng(assessor.seed).permutation(len(members))[:_TREE_ROWS]
    tested, fitted = np.split(sample, [len(sample) // 3])
    tree = DecisionTreeClassifier(max_leaf_nodes=4 * count, min_samples_leaf=3, random_state=0)
    tree.fit(encoder(target.features, fitted), members[fitted])
    guessed = tree.predict(encoder(target.features, tested))
    f1 = f1_score(members[tested], guessed, labels=range(count), average=None, zero_division=0)
    blocks = np.array_split(assessor.rows, 1 + len(assessor.rows) // _TREE_ROWS)
    found = np.concatenate([tree.predict(encoder(assessor.features.source, b)) for b in blocks])
    in_source, in_target = (
        np.bincount(side, minlength=count) / len(side) for side in (found, members)
    )
    # A group with a broken column is as easy to recognise, but the source has few rows like it.
    is_segment = (f1 > 0.8) & (in_source > in_target / 3)
    return np.where(is_segment[found], found, -1)
