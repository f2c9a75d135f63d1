"""The work of `shiftbound estimate`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.publishing import publish_files
from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.from_files import Options, load
from shiftbound.evaluation.groups import estimates_by
from shiftbound.evaluation.report import by_group, own_report, suspects


@dataclass(frozen=True)
class Outcome:
    estimate: Estimate
    groups: pd.DataFrame | None
    notes: list[str]
    files: list[Path]

    def text(self) -> str:
        table = (
            []
            if self.groups is None
            else [
                self.groups.to_string(index=False, na_rep="n/a", float_format="{:.1%}".format),
                "",
            ]
        )
        return "\n".join(
            [repr(self.estimate), "", *table, *self.notes, *(f"Wrote {f}" for f in self.files)]
        )

    def to_dict(self) -> dict[str, Any]:
        groups = None if self.groups is None else json.loads(self.groups.to_json(orient="records"))
        return self.estimate.to_dict(rows=False) | {
            "groups": groups,
            "notes": self.notes,
            "files": [*map(str, self.files)],
        }

    def gate_failures(self, max_error: float | None, max_upper: float | None) -> list[str]:
        failures = []
        for name, value, limit in (
            ("estimate", self.estimate.error, max_error),
            ("ceiling", self.estimate.upper, max_upper),
        ):
            if limit is None:
                continue
            if value is None:
                raise InputError(
                    f"--max-upper: '{self.estimate.method}' has no ceiling. Use auto or dis2."
                )
            if value > limit:
                failures.append(f"The {name}, {value:.1%}, is above the limit of {limit:.1%}.")
        return failures


def run_estimate(
    source: Path,
    target: Path,
    options: Options,
    method: str,
    delta: float,
    sampled_labels: bool,
    out: Path,
) -> Outcome:
    loaded = load(source, target, options)
    assessor, notes = loaded.assessor, loaded.notes
    if sampled_labels and not loaded.target_labels:
        raise InputError(f"--sampled-labels: {target} has no labels.")
    if loaded.target_labels and not sampled_labels:
        notes.append(
            "The target's labels were not used. If they are a random sample, add --sampled-labels."
        )
    found = assessor.estimate(
        method, delta, target_labels=loaded.target_labels if sampled_labels else None
    )
    tables, groups = [], None
    if loaded.groups is not None:
        groups = estimates_by(assessor, loaded.groups, method, delta)
        tables.append(by_group(str(loaded.groups.name), groups))
    if found.row_risk is not None:
        decisions = [assessor.classes.names[index] for index in assessor.on_target.decisions]
        tables.append(suspects(found, loaded.identifiers, decisions))
    files = own_report(target.name, found, notes, tables)
    publish_files(files, out, overwrite_others=False)
    return Outcome(found, groups, notes, [out / name for name in files])
