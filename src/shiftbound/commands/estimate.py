"""The work of `shiftbound estimate`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shiftbound._support.errors import InputError
from shiftbound._support.publishing import publish_files
from shiftbound.evaluation import report
from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.from_files import Options, load
from shiftbound.evaluation.gates import Gates, Minimum
from shiftbound.evaluation.summing_up import sum_up
from shiftbound.evaluation.verdict import group_summary, verdict


@dataclass(frozen=True)
class Outcome:
    estimate: Estimate
    gates: Gates
    failures: list[str]
    files: list[Path]

    def text(self) -> str:
        parts = [" ".join(verdict(self.estimate, self.gates)), repr(self.estimate)]
        if self.estimate.groups is not None:
            parts.append(group_summary(self.estimate, self.gates).to_string(index=False))
        return "\n\n".join([*parts, "\n".join(f"Wrote {file}" for file in self.files)])

    def json(self) -> str:
        extra = {
            "verdict": " ".join(verdict(self.estimate, self.gates)),
            "files": [*map(str, self.files)],
            "gate_failures": self.failures,
        }
        return json.dumps(self.estimate.to_dict(rows=False) | extra)


def run_estimate(
    source: Path,
    target: Path,
    options: Options,
    method: str,
    delta: float,
    sampled_labels: bool,
    gates: Gates,
    out: Path,
) -> Outcome:
    loaded = load(source, target, options)
    labels, notes = loaded.target_labels, loaded.notes
    if sampled_labels and labels is None:
        raise InputError(f"--sampled-labels: {target} has no labels.")
    remarks = []
    if labels is not None and not sampled_labels:
        labels = None
        remarks.append(
            "The target's labels were not used. If they are a random sample, add --sampled-labels."
        )
    found = sum_up(loaded.assessor, loaded.target, method, delta, labels, loaded.grouping)
    found = replace(found, notes=(*notes, *found.notes, *remarks))
    failures = gates.failures(found)
    files = report.files(target.name, found, gates, loaded.identifiers)
    found = replace(found, notes=(*found.notes, *publish_files(files, out)))
    return Outcome(found, gates, failures, [out / name for name in files])


def minima(given: Mapping[str, Sequence[str] | None]) -> dict[str, Minimum]:
    """From each metric's options, which read `0.8` or `fraud=0.8`."""
    found: dict[str, dict[str | None, float]] = {}
    for metric, texts in given.items():
        for text in texts or ():
            label, _, limit = text.rpartition("=")
            try:
                found.setdefault(metric, {})[label or None] = float(limit)
            except ValueError:
                raise InputError(
                    f"The limit on {metric} is '{text}'. Write it as 0.8, or as CLASS=0.8."
                ) from None
    return {**found}
