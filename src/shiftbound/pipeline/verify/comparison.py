"""Data first, then every row of every table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.verify.tolerances import NOT_COMPARED, NUMERIC_LABELS, excused, tolerance
from shiftbound.rendering.table import read_csv


@dataclass
class Comparison:
    other_data: list[str] = field(default_factory=list)
    other_results: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    """Adversarial fits that exceed the tolerance while the mean of their dataset and method
    does not."""
    compared: int = 0
    left_out: int = 0
    """Rows that rest on other data."""

    def text(self) -> str:
        lines = []
        if self.other_data:
            lines += [f"Different data, so {self.left_out:,} rows were not compared:"]
            lines += [f"  {line}" for line in self.other_data]
        if self.strays:
            lines += ["Adversarial fits beyond the tolerance, whose dataset and method keep it:"]
            lines += [f"  {line}" for line in self.strays]
        if self.other_results:
            lines += ["Different results:", *(f"  {line}" for line in self.other_results)]
        outcome = f"Compared {self.compared:,} rows. Differences: {len(self.other_results):,}."
        return "\n".join([*lines, outcome])


def compare(study: Path, reference: Path) -> Comparison:
    """Both are folders that hold `tables/`."""
    found, changed = Comparison(), set()
    for dataset, problem in _other_data(*(_read(folder, "data") for folder in (study, reference))):
        changed.add(dataset)
        found.other_data.append(problem)
    for name in sorted({path.stem for path in reference.glob("tables/*.csv")} - {"data"}):
        expected = _read(reference, name)
        comparable = _without(changed, expected)
        found.compared += len(comparable)
        found.left_out += len(expected) - len(comparable)
        if comparable.empty:
            continue
        if (study / "tables" / f"{name}.csv").exists():
            fresh = _without(changed, _read(study, name))
            _compare_rows(name, fresh, comparable, found)
        else:
            found.other_results.append(f"{name}.csv is missing")
    return found


def _read(folder: Path, name: str) -> pd.DataFrame:
    file = folder / "tables" / f"{name}.csv"
    try:
        table = read_csv(file)
    except FileNotFoundError:
        raise InputError(f"There is no {file}. Run the study first, or name its folder.") from None
    except ValueError as error:
        raise InputError(f"{file} is not a table of a study: {error}") from error
    if name == "data" and not {"dataset", "domain", "digest", "rows_digest", "rows"} <= {*table}:
        raise InputError(f"{file} lacks the digests of the data. Run the study again.")
    return table


def _other_data(fresh: pd.DataFrame, expected: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Other files with the same rows, such as an unpacked archive, are the same data."""
    for row in expected.merge(fresh, on=["dataset", "domain"], suffixes=("", "_now")).itertuples():
        if row.digest != row.digest_now and row.rows_digest != row.rows_digest_now:
            yield (
                row.dataset,
                f"{row.dataset}, {row.domain}: {row.rows_now:,} rows with the digest "
                f"{row.rows_digest_now}; the reference has {row.rows:,} with {row.rows_digest}",
            )


def _without(datasets: set[str], table: pd.DataFrame) -> pd.DataFrame:
    """A table that names no dataset pools them all."""
    if "dataset" in table:
        return table[~table["dataset"].isin(datasets)]
    return table[:0] if datasets else table


def _compare_rows(
    name: str, fresh: pd.DataFrame, expected: pd.DataFrame, found: Comparison
) -> None:
    columns = [column for column in expected if column not in NOT_COMPARED]
    if absent := [column for column in columns if column not in fresh]:
        found.other_results.append(f"{name}.csv lacks the columns {', '.join(absent)}")
        return
    numbers = [c for c in expected[columns].select_dtypes("number") if c not in NUMERIC_LABELS]
    keys = [column for column in columns if column not in numbers]
    fresh, expected = (_by_label(table, keys) for table in (fresh, expected))
    for label in expected.index.difference(fresh.index):
        found.other_results.append(f"{name}.csv, {label}: this row is missing")
    for label in fresh.index.difference(expected.index):
        found.other_results.append(f"{name}.csv, {label}: the reference has no such row")
    expected = expected[expected.index.isin(fresh.index)]
    # A check model near the limit of alignment can fall on either side of it.
    flipped = _not_aligned(fresh.loc[expected.index]) != _not_aligned(expected)
    for label in expected.index[flipped]:
        found.strays.append(f"{name}.csv, {label}: in one of the two studies {NOT_ALIGNED}")
    expected = expected[~flipped]
    for column in numbers:
        now = pd.to_numeric(fresh.loc[expected.index, column], errors="coerce")
        before, allowed = expected[column], tolerance(name, column, expected)
        excess = ((now - before).abs() - allowed).mask(now.isna() & before.isna(), 0)
        stray = excused(name, expected, excess)
        for label in expected.index[~(excess <= 0)]:
            (found.strays if stray[label] else found.other_results).append(
                f"{name}.csv, {label}: {column} is {now[label]:.4g}, "
                f"not {before[label]:.4g} ± {allowed[label]:.2g}"
            )


def _not_aligned(table: pd.DataFrame) -> pd.Series:
    notes = table.reindex(columns=["note"])["note"].astype("str")
    return notes.str.contains(NOT_ALIGNED, na=False)


def _by_label(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Indexed by a readable name for each row. A repeated name gets a number."""
    rows = table[keys].to_dict("records")
    words = [[f"{key}={value}".removesuffix(".0") for key, value in row.items()] for row in rows]
    names = pd.Series([*map(" ".join, words)], dtype="str")
    repeats = names.groupby(names).cumcount()
    return table.set_axis(names.where(repeats == 0, names + " #" + (repeats + 1).astype("str")))
