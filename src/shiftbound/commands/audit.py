"""The work of `shiftbound audit`: read the sheets, judge, and ask for the next rows."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from filelock import FileLock

from shiftbound._support.errors import InputError
from shiftbound._support.publishing import publish_files
from shiftbound._support.wording import listed, quoted
from shiftbound.commands.estimate import minima
from shiftbound.evaluation.audit import sheets
from shiftbound.evaluation.audit.audit import Audit
from shiftbound.evaluation.audit.contents import digests, shown_rows
from shiftbound.evaluation.audit.ledger import Metric
from shiftbound.evaluation.audit.planning import Goal
from shiftbound.evaluation.audit.verdict import Verdict
from shiftbound.evaluation.audit_report import page
from shiftbound.evaluation.from_files import Loaded, Options, load
from shiftbound.evaluation.summing_up import sum_up

STATE, REPORT = "audit.json", "report.html"
_LEAST_BATCH, _LARGEST_BATCH = 40, 500


@dataclass(frozen=True)
class Request:
    """The options that `shiftbound estimate` does not have."""

    goal: Goal
    positive: str | None
    new_classes: Sequence[str]
    batch: int | None
    sheet_format: str | None


def settle_limit(
    metric: Metric | None,
    max_error: float | None,
    least: Mapping[Metric, Sequence[str] | None],
    positive: str | None,
) -> tuple[Metric, float | None, str | None]:
    """The metric, its limit and its class, from options that each may name some of them."""
    limits: list[tuple[Metric, float, str | None]] = []
    if max_error is not None:
        limits.append(("error", max_error, None))
    for name, texts in least.items():
        by_class = minima({name: texts}).get(name, {})
        assert isinstance(by_class, Mapping)
        limits += [(name, limit, label) for label, limit in by_class.items()]
    if len(limits) > 1:
        raise InputError("An audit decides one limit at a time. Run it again for the next.")
    if not limits:
        return metric or "error", None, positive
    limited, limit, label = limits[0]
    if metric not in (None, limited):
        raise InputError(f"--metric is {metric}, but the limit is on the {limited}.")
    if label and positive and label != positive:
        raise InputError(f"--positive is '{positive}', but the limit is for '{label}'.")
    return limited, limit, label or positive


@dataclass(frozen=True)
class Outcome:
    audit: Audit
    verdict: Verdict | None
    blank_rows: Mapping[Path, int]
    """The sheets that wait for labels, with how many each."""
    notes: Sequence[str]
    out: Path

    def advice(self) -> list[str]:
        if not self.blank_rows or (
            self.verdict is not None and self.verdict.outcome != "undecided"
        ):
            return []
        work = ", then ".join(f"{rows:,} in {path}" for path, rows in self.blank_rows.items())
        return [
            f"Rows to label: {work}. Fill in the column 'label' from the top, with "
            f"{quoted(self.audit.classes, 12)}, and run this command again. Write {sheets.SKIP} "
            "where you cannot tell; such a row counts as the worst case."
        ]

    def text(self) -> str:
        verdict = [] if self.verdict is None else [str(self.verdict)]
        remarks = [
            textwrap.fill(text, 88, break_long_words=False, break_on_hyphens=False)
            for text in (*self.notes, *self.advice())
        ]
        parts = [*verdict, repr(self.audit), "\n".join(remarks), f"Wrote {self.out / REPORT}"]
        return "\n\n".join(filter(None, parts))

    def json(self) -> str:
        verdict, waiting = self.verdict, [*map(str, self.blank_rows)] if self.advice() else []
        extra = asdict(self.audit.goal) | {
            "verdict": None if verdict is None else verdict.outcome,
            "more_labels": None if verdict is None else verdict.more_labels,
            "reason": None if verdict is None else verdict.reason,
            "sheet": waiting[-1] if waiting else None,
            "sheets": waiting,
            "classes": [*map(str, self.audit.classes)],
            "notes": self.notes,
            "files": [*waiting, str(self.out / STATE), str(self.out / REPORT)],
        }
        return json.dumps(self.audit.to_dict() | extra)


def run_audit(
    source: Path,
    target: Path,
    options: Options,
    method: str,
    delta: float,
    request: Request,
    out: Path,
) -> Outcome:
    loaded = load(source, target, options)
    estimate = sum_up(loaded.assessor, loaded.target, method, delta)
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".lock"):
        if not (out / STATE).exists() and (orphans := sheets.strays(out, 0)):
            raise InputError(
                f"{orphans[0]} exists, but {out / STATE} does not. Its labels count only together "
                "with that record of the draws. Restore it, or choose another --out."
            )
        audit = Audit(
            replace(estimate.guide(), contents=digests(loaded)),
            delta=delta,
            seed=options.seed,
            positive=request.positive,
            new_classes=request.new_classes,
            file=out / STATE,
            **asdict(request.goal),
        )
        skipped = _take_answers(audit, loaded, out)
        has_goal = request.goal.limit is not None or request.goal.width is not None
        verdict = audit.gate() if has_goal else None
        if verdict is None or verdict.outcome == "undecided":
            _draw_if_due(audit, skipped, verdict, request.batch, out)
        blank_rows = _write_sheets(audit, loaded, skipped, request.sheet_format, out)
        notes = _notes(audit, loaded, out)
        if not audit.labelled:
            notes = [*loaded.notes, *estimate.notes, *notes]
        outcome = Outcome(audit, verdict, blank_rows, notes, out)
        report = page(target.name, audit, verdict, estimate, [*notes, *outcome.advice()])
        return replace(outcome, notes=[*notes, *publish_files({REPORT: report.encode()}, out)])


def _take_answers(audit: Audit, loaded: Loaded, out: Path) -> set[int]:
    """Record every sheet's labels, and give the positions that were skipped.

    A blank cell erases nothing, so an old copy of a sheet cannot lose labels.
    """
    numbers = loaded.file.table.frame.index
    answers: dict[int, int] = {}
    for batch, positions in enumerate(audit.ledger.by_batch()):
        position_of = dict(zip(numbers[positions].tolist(), positions.tolist(), strict=True))
        found = sheets.read_answers(sheets.copies_of(out, batch), [*position_of], audit.matcher)
        answers |= {position_of[row]: index for row, index in found.items()}
    audit.record({row: None if i < 0 else audit.classes[i] for row, i in answers.items()})
    return {row for row, index in answers.items() if index < 0}


def _draw_if_due(
    audit: Audit, skipped: set[int], verdict: Verdict | None, size: int | None, out: Path
) -> None:
    """A new batch is due once half of the last is answered, so a plain rerun changes nothing."""
    batches = audit.ledger.by_batch()
    if batches and np.isin(batches[-1], [*{*audit.pending} - skipped]).mean() > 0.5:
        return
    if in_the_way := sheets.copies_of(out, len(batches)):
        raise InputError(
            f"{in_the_way[0]} exists, but {out / STATE} does not know it, and may be an old copy. "
            "Restore the latest, or move that sheet away."
        )
    # Half of what is missing: few rounds, and few labels past the decision.
    wanted = (audit.labelled if verdict is None else verdict.more_labels) // 2
    most = np.clip(2 * audit.labelled, _LEAST_BATCH, _LARGEST_BATCH)
    audit.next(size or int(np.clip(wanted, _LEAST_BATCH, most)))


def _write_sheets(
    audit: Audit, loaded: Loaded, skipped: set[int], sheet_format: str | None, out: Path
) -> dict[Path, int]:
    """Write those that are missing and not yet answered, and count each one's blank rows."""
    ledger, names, blank_rows = audit.ledger, [*map(str, audit.classes)], {}
    label_of = dict(zip(ledger.rows, np.array([*names, ""])[ledger.labels].tolist(), strict=True))
    waiting, suffix = {*audit.pending} - skipped, ".csv"
    for batch, positions in enumerate(ledger.by_batch()):
        if copies := sheets.copies_of(out, batch):
            suffix = ".xlsx" if copies[0].suffix == ".xlsx" else ".csv"
        if blanks := len(waiting.intersection(positions.tolist())):
            new = sheets.sheet_path(out, batch, f".{sheet_format}" if sheet_format else suffix)
            path = copies[0] if copies else new
            if not path.exists():
                labels = [label_of[position] for position in positions]
                sheets.write_sheet(path, shown_rows(loaded, positions.tolist()), labels, names)
            blank_rows[path] = blanks
    return blank_rows


def _notes(audit: Audit, loaded: Loaded, out: Path) -> list[str]:
    notes = []
    if unread := sheets.strays(out, len(audit.ledger.batches)):
        notes.append(
            f"Not read: {listed([path.name for path in unread])}. A sheet must keep its name, "
            "and be saved as CSV or xlsx."
        )
    if gaps := audit.ledger.answered - audit.labelled:
        notes.append(
            f"Rows that were passed over: {gaps:,}. Each counts as the worst case, which widens "
            "the interval until it is labelled."
        )
    if loaded.target_labels is not None:
        notes.append("The target's own labels were not used.")
    return notes
