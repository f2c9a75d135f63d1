"""Follow a job's fits: keep their training curves, and say how far the job has come."""

import logging
import time
from functools import partial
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
        self._shares: dict[str, float] = {}
        self._reported = time.monotonic()

    def advance(self, address: str, share_of_task: float, state: str) -> None:
        self._shares[address] = share_of_task
        if time.monotonic() - self._reported < REPORT_SECONDS:
            return
        self._reported = time.monotonic()
        _log.info("Task %d of %d, %s: %s", len(self._shares), len(self._seconds), address, state)
        if self._file and self._total:
            done = sum(share * self._seconds[task] for task, share in self._shares.items())
            write_atomically(self._file, f"{done / self._total:.4f}".encode())


class TaskListener:
    def __init__(self, tracker: Tracker, address: str) -> None:
        self._advance = partial(tracker.advance, address)
        self._curve: list[tuple[int, int, float]] = []
        self._rows = 0
        self._advance(0, "starting")

    def curve(self) -> dict[str, Array]:
        """A task may run several fits, one after another."""
        return {CURVE: np.array(self._curve)} if self._curve else {}

    def after_epoch(self, epoch: int, epochs: int, loss: float) -> None:
        fit = self._curve[-1][0] + (epoch == 1) if self._curve else 0
        self._curve.append((fit, epoch, loss))
        share = min(len(self._curve) / epochs, 1)
        self._advance(share, f"epoch {epoch} of {epochs}, loss {loss:.4g}")

    def after_rows(self, count: int, total: int) -> None:
        self._rows += count
        self._advance(self._rows / total, f"{self._rows:,} of {total:,} rows")


def progress_file(cache: Path, key: str) -> Path:
    """It exists while the job `stage/name` runs."""
    return cache / "progress" / key.replace("/", ".")
