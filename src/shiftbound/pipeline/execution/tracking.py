"""Follow a job's fits: keep their training curves, and say how far the job has come."""

import logging
import time
from pathlib import Path

import numpy as np

from shiftbound._support.atomic import write_atomically
from shiftbound.pipeline.artifacts import Array

CURVE = "training curve"
"""The stored array with a row for each epoch that a task ran: fit from 0, epoch and mean loss."""
REPORT_SECONDS = 5.0
_log = logging.getLogger(__name__)


class Tracker:
    """`seconds` are the tasks' estimates, by address. `file` gets the share that is done."""

    def __init__(self, seconds: dict[str, float], file: Path | None) -> None:
        self._seconds, self._file, self._total = seconds, file, sum(seconds.values())
        self._begun, self._done, self._address = 0, 0.0, ""
        self._curve: list[tuple[int, int, float]] = []
        self._rows, self._reported = 0, time.monotonic()

    def begin(self, address: str) -> None:
        self._done += self._seconds.get(self._address, 0)
        self._begun, self._address, self._curve = self._begun + 1, address, []
        self._rows = 0
        self._report(0, "starting")

    def curve(self) -> dict[str, Array]:
        """Of the present task. It may have run several fits, one after another."""
        return {CURVE: np.array(self._curve)} if self._curve else {}

    def after_epoch(self, epoch: int, epochs: int, loss: float) -> None:
        fit = self._curve[-1][0] + (epoch == 1) if self._curve else 0
        self._curve.append((fit, epoch, loss))
        self._report(
            min(len(self._curve) / epochs, 1), f"epoch {epoch} of {epochs}, loss {loss:.4g}"
        )

    def after_rows(self, count: int, total: int) -> None:
        self._rows += count
        self._report(self._rows / total, f"{self._rows:,} of {total:,} rows")

    def _report(self, share_of_task: float, state: str) -> None:
        if time.monotonic() - self._reported < REPORT_SECONDS:
            return
        self._reported = time.monotonic()
        _log.info("Task %d of %d, %s: %s", self._begun, len(self._seconds), self._address, state)
        if self._file and self._total:
            done = self._done + share_of_task * self._seconds[self._address]
            write_atomically(self._file, f"{done / self._total:.4f}".encode())


def progress_file(cache: Path, key: str) -> Path:
    """It exists while the job `stage/name` runs."""
    return cache / "progress" / key.replace("/", ".")
