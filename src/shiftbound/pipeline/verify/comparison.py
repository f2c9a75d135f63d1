"""Each study by itself, then their data, then every row of every table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.pipeline.claims.verdicts import Tables
from shiftbound.pipeline.verify import claims, rows
from shiftbound.pipeline.verify.consistency import inconsistencies
from shiftbound.pipeline.verify.labels import number_columns
from shiftbound.rendering.table import read_csv

_NEEDED = {
    "data": {"dataset", "domain", "digest", "rows_digest", "rows"},
    "claims": {"claim", "published", "measured", "low", "high", "verdict"},
}


@dataclass
class Comparison:
    other_data: list[str] = field(default_factory=list)
    other_results: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    """Unstable fits that exceed the tolerance while the mean of their dataset and method
    does not, and verdicts that a small move changed."""
    compared: int = 0
    left_out: int = 0
    """Rows that rest on other data."""

    def text(self) -> str:
        lines = []
        if self.other_data:
            lines += [f"Different data, so {self.left_out:,} rows were not compared:"]
            lines += [f"  {line}" for line in self.other_data]
        if self.strays:
            lines += [
                "Single unstable fits and close verdicts that moved, which are no differences:"
            ]
            lines += [f"  {line}" for line in self.strays]
        if self.other_results:
            lines += ["Different results:", *(f"  {line}" for line in self.other_results)]
        outcome = f"Compared {self.compared:,} rows. Differences: {len(self.other_results):,}."
        return "\n".join([*lines, outcome])


def compare(study: Path, reference: Path) -> Comparison:
    """Check a study against itself and against a reference.

    Parameters
    ----------
    study, reference
        Folders that hold `tables/`.

    Returns
    -------
    Comparison
        The study verifies if its `other_data` and `other_results` are empty.
    """
    fresh, expected = _read_all(study), _read_all(reference)
    for name in fresh.keys() & expected.keys():
        _check_numbers(study, name, fresh[name], expected[name])
    found = compare_tables(fresh, expected)
    own = [*inconsistencies(fresh), *claims.misjudged(fresh)]
    theirs = [line for line in inconsistencies(expected) if line not in own]
    found.other_results[:0] = [*own, *(f"the reference's {line}" for line in theirs)]
    return found


def compare_tables(fresh: Tables, reference: Tables) -> Comparison:
    found, changed = Comparison(), set()
    for dataset, problem in _other_data(fresh["data"], reference["data"]):
        changed.add(dataset)
        found.other_data.append(problem)
    for name in sorted(reference.keys() - {"data"}):
        expected = _without(changed, reference, name, reference[name])
        found.compared += len(expected)
        found.left_out += len(reference[name]) - len(expected)
        if expected.empty:
            continue
        if name not in fresh:
            found.other_results.append(f"{name}.csv is missing")
            continue
        table = _without(changed, reference, name, fresh[name])
        for line, is_stray in (
            claims.changes(table, expected)
            if name == "claims"
            else rows.changes(name, table, expected)
        ):
            (found.strays if is_stray else found.other_results).append(line)
    return found


def _read_all(folder: Path) -> Tables:
    names = {"data", *(path.stem for path in folder.glob("tables/*.csv"))}
    return {name: _read(folder / "tables" / f"{name}.csv") for name in sorted(names)}


def _read(file: Path) -> pd.DataFrame:
    try:
        table = read_csv(file)
    except FileNotFoundError:
        raise InputError(f"There is no {file}. Run the study first, or name its folder.") from None
    except ValueError as error:
        raise InputError(f"{file} is not a table of a study: {error}") from error
    if absent := _NEEDED.get(file.stem, set()) - {*table}:
        raise InputError(
            f"{file} lacks the columns {', '.join(sorted(absent))}. Run the study again."
        )
    return table


def _check_numbers(study: Path, name: str, table: pd.DataFrame, expected: pd.DataFrame) -> None:
    texts = {*table.select_dtypes(exclude="number")} if len(table) else set()
    if wrong := [c for c in number_columns(expected) if c in texts and expected[c].notna().any()]:
        raise InputError(f"{study / 'tables' / name}.csv has text in the column {wrong[0]}.")


def _other_data(fresh: pd.DataFrame, expected: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Other files with the same rows, such as an unpacked archive, are the same data."""
    for row in expected.merge(fresh, on=["dataset", "domain"], suffixes=("", "_now")).itertuples():
        if row.digest != row.digest_now and row.rows_digest != row.rows_digest_now:
            yield (
                row.dataset,
                f"{row.dataset}, {row.domain}: {row.rows_now:,} rows with the digest "
                f"{row.rows_digest_now}; the reference has {row.rows:,} with {row.rows_digest}",
            )


def _without(datasets: set[str], reference: Tables, name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The rows that rest on none of the datasets."""
    if name == "claims":
        return table[~table["claim"].isin(claims.resting_on(datasets, reference))]
    if "dataset" in table:
        return table[~table["dataset"].isin(datasets)]
    if "family" in table and datasets:
        labelled = (each for each in reference.values() if {"dataset", "family"} <= {*each})
        families = {f for each in labelled for f in each["family"][each["dataset"].isin(datasets)]}
        return table[~table["family"].isin({"all", *families})]
    return table if name == "chuang_toy" or not datasets else table[:0]
