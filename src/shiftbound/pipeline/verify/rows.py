"""One table against the reference's: each row, then each group of rows."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.verify.groups import biases, collapses
from shiftbound.pipeline.verify.labels import by_label, label_columns, number_columns
from shiftbound.pipeline.verify.tolerances import excused, row_tolerance


def changes(name: str, fresh: pd.DataFrame, expected: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    """A line for each change beyond a tolerance, and whether it is an unstable fit's stray."""
    keys, numbers = label_columns(expected), number_columns(expected)
    if absent := [column for column in (*keys, *numbers) if column not in fresh]:
        yield f"{name}.csv lacks the columns {', '.join(absent)}", False
        return
    fresh, expected = (by_label(table, keys) for table in (fresh, expected))
    for label in expected.index.difference(fresh.index):
        yield f"{name}.csv, {label}: this row is missing", False
    for label in fresh.index.difference(expected.index):
        yield f"{name}.csv, {label}: the reference has no such row", False
    expected = expected[expected.index.isin(fresh.index)]
    # A check model near the limit of alignment can fall on either side of it.
    flipped = _not_aligned(fresh.loc[expected.index]) != _not_aligned(expected)
    for label in expected.index[flipped]:
        yield f"{name}.csv, {label}: in one of the two studies {NOT_ALIGNED}", True
    expected = expected[~flipped]
    fresh = fresh.loc[expected.index]
    for column in numbers:
        now, before, allowed = (
            fresh[column],
            expected[column],
            row_tolerance(name, column, expected),
        )
        excess = ((now - before).abs() - allowed).mask(now.isna() & before.isna(), 0)
        stray = excused(name, expected, excess)
        for label in expected.index[~(excess <= 0)]:
            moved = f"{column} is {now[label]:.4g}, not {before[label]:.4g} ± {allowed[label]:.2g}"
            yield f"{name}.csv, {label}: {moved}", stray[label]
    for line in (*biases(fresh, expected), *collapses(name, fresh, expected)):
        yield f"{name}.csv, {line}", False


def _not_aligned(table: pd.DataFrame) -> pd.Series:
    notes = table.reindex(columns=["note"])["note"].astype("str")
    return notes.str.contains(NOT_ALIGNED, na=False)
