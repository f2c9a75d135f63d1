"""An audit's file: all that its intervals follow from, and what it was an audit of."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from shiftbound._support.atomic import write_if_different
from shiftbound._support.errors import InputError
from shiftbound._support.wording import quoted
from shiftbound.bounds.betting import Draws
from shiftbound.data.classes import BLANK
from shiftbound.evaluation.audit.guide import Guide
from shiftbound.evaluation.audit.ledger import Kind, Ledger, Metric, as_interval
from shiftbound.evaluation.audit.prior import Prior

FORMAT = 1
"""It also fixes the constants that turn a ledger into an interval."""
_SAMPLED_ROWS, _SCORE_TOLERANCE = 1000, 2e-3  # another machine's arithmetic is no other model


class Subject(BaseModel):
    """The target and the model, in enough detail to notice a change."""

    rows: int
    contents: dict[str, str]
    decisions: str
    confidence: list[float]

    @classmethod
    def of(cls, guide: Guide) -> Subject:
        rows = len(guide.decisions)
        # By name, so that a class that only the source has cannot renumber them.
        used, ranks = np.unique(guide.decisions, return_inverse=True)
        names = json.dumps([str(guide.classes[index]) for index in used]).encode()
        confidence = np.zeros(0) if guide.confidence is None else guide.confidence
        return cls(
            rows=rows,
            contents=dict(guide.contents),
            decisions=hashlib.sha256(names + ranks.astype("<i8").tobytes()).hexdigest(),
            confidence=confidence[:: 1 + rows // _SAMPLED_ROWS].astype(float).round(4).tolist(),
        )

    def change(self, now: Subject) -> str | None:
        """What differs, as a clause. Added columns do not count."""
        if now.rows != self.rows:
            return f"the target has changed: it had {self.rows:,} rows, and has {now.rows:,}"
        if parts := [name for name, old in self.contents.items() if now.contents.get(name) != old]:
            return f"the target has changed, in {quoted(parts, 5)}"
        if now.decisions != self.decisions:
            return "the model has changed: its decisions on the target differ"
        if len(now.confidence) != len(self.confidence) or not np.allclose(
            now.confidence, self.confidence, atol=_SCORE_TOLERANCE
        ):
            return "the model has changed: its scores on the target differ"
        return None


class State(BaseModel):
    """A `Ledger` with its classes' names. docs/audit.md describes each field."""

    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="strings")

    format: Literal[1]
    subject: Subject
    seed: int
    delta: float
    prior: Prior
    classes: list[str]
    positive: int | None
    predicted_positives: int
    first_limit: tuple[Metric, float] | None
    batches: list[int]
    rows: list[int]
    decisions: list[int]
    labels: list[int]
    draws: dict[Kind, dict[str, list[Any]]]
    guesses: dict[Metric, tuple[float, float]]

    @classmethod
    def of(
        cls,
        ledger: Ledger,
        subject: Subject,
        seed: int,
        classes: Sequence[Any],
        guesses: Mapping[Metric, tuple[float, float]],
    ) -> State:
        values = json.loads(json.dumps(asdict(ledger), default=lambda array: array.tolist()))
        del values["target_rows"]
        names = [*map(str, classes)]
        return cls(
            format=1, subject=subject, seed=seed, classes=names, guesses={**guesses}, **values
        )

    @classmethod
    def read(cls, file: Path) -> State:
        try:
            values = json.loads(file.read_bytes())
            if (found := values["format"]) != FORMAT:
                raise InputError(
                    f"{file} has format {found}, and this shiftbound reads format {FORMAT}. "
                    "Upgrade shiftbound."
                )
            return cls.model_validate(values)
        except (json.JSONDecodeError, UnicodeError, ValidationError, KeyError, TypeError) as error:
            raise InputError(
                f"{file} is damaged, or is no audit's file ({str(error).splitlines()[0]}). "
                "Restore it: the labels count only together with its record of the draws."
            ) from error

    def check(self, file: Path, subject: Subject, delta: float, seed: int) -> None:
        """Refuse to go on with another audit than the stored one."""
        if change := self.subject.change(subject):
            raise InputError(
                f"Since the audit in {file} began, {change}. Its labels are kept. Go back to what "
                "it began with, or start a new audit in another place."
            )
        for name, stored, given in (("delta", self.delta, delta), ("seed", self.seed, seed)):
            if given != stored:
                raise InputError(f"The audit in {file} began with {name} {stored}, not {given}.")

    def write(self, file: Path) -> None:
        write_if_different(file, self.model_dump_json().encode())

    def ledger(self, indices: Sequence[int] | None = None) -> Ledger:
        """`indices` gives each stored class its present number."""
        renumbered = np.array([*(indices or range(len(self.classes))), BLANK])
        return Ledger(
            self.delta,
            self.prior,
            self.subject.rows,
            None if self.positive is None else int(renumbered[self.positive]),
            self.predicted_positives,
            self.first_limit,
            [*self.batches],
            np.array(self.rows, int),
            renumbered[np.array(self.decisions, int)],
            renumbered[np.array(self.labels, int)],
            {
                kind: Draws(*(np.array(columns[field.name]) for field in fields(Draws)))
                for kind, columns in self.draws.items()
            },
        )


def stored_intervals(file: str | Path) -> dict[str, tuple[float, float]]:
    """Recompute an audit's intervals from its file, with no model and no data.

    Parameters
    ----------
    file
        The `file` of an `Audit`, or the `audit.json` that `shiftbound audit` wrote.

    Returns
    -------
    dict
        What `Audit.intervals` was when the file was written.

    Examples
    --------
    >>> import shiftbound, tempfile
    >>> scores, labels = [0.9, 0.8, 0.3, 0.1] * 25, ["yes", "yes", "yes", "no"] * 25
    >>> result = shiftbound.estimate_from_predictions(scores, labels, scores)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     audit = result.audit(file=f"{folder}/audit.json")
    ...     _ = audit.record({row: labels[row] for row in audit.next(20)})
    ...     stored_intervals(f"{folder}/audit.json") == audit.intervals
    True
    """
    state = State.read(Path(file))
    ledger = state.ledger()
    return {
        metric: as_interval(metric, ledger.widened(metric, ledger.path(metric)[-1], *guess))
        for metric, guess in state.guesses.items()
    }
