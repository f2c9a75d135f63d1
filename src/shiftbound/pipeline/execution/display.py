"""Show the stages of a run and the time left, in place of the scheduler's messages."""

import logging
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, get_args

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from shiftbound.pipeline.cache.explanation import duration
from shiftbound.pipeline.execution.packing import Job
from shiftbound.pipeline.execution.tracking import progress_file
from shiftbound.settings.study import Stage

_START_SECONDS = 3
_LINE_SECONDS = 60


@dataclass
class _State:
    job: Job
    share: float = 0.0
    finished: bool = False

    @property
    def seconds(self) -> float:
        return self.job.seconds + _START_SECONDS


class Display(logging.Filter):
    """A filter for Snakemake's terminal handler. Warnings and errors pass, and its log has all.

    `jobs` are those that will run, by Snakemake's number. Where the output is no terminal, there
    is a line for each finished stage, and one a minute.
    """

    def __init__(self, jobs: Mapping[int, Job], cache: Path) -> None:
        super().__init__()
        self._states = {number: _State(job) for number, job in jobs.items()}
        self._cache, self._stopped = cache, threading.Event()
        self._start = self._last_line = time.monotonic()
        by_stage = {
            stage: [state for state in self._states.values() if state.job.tasks[0].stage == stage]
            for stage in get_args(Stage)
        }
        self._stages = {stage: states for stage, states in by_stage.items() if states}
        console = Console(file=sys.stderr)
        columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[state]}")
        self._bars = Progress(
            *columns, console=console, disable=not console.is_terminal, refresh_per_second=1
        )
        self._bar = {
            name: self._bars.add_task(name, total=1, state="") for name in [*self._stages, "all"]
        }

    def start(self, terminal: logging.StreamHandler[TextIO]) -> None:
        terminal.addFilter(self)
        if self._states:
            self._update()
            self._bars.start()
            terminal.setStream(sys.stderr)  # by now Rich's, which prints above the bars
            threading.Thread(target=self._follow, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        if self._states and not self._bars.disable:
            self._update()
            self._bars.stop()

    def filter(self, record: logging.LogRecord) -> bool:
        state = self._states.get(getattr(record, "job_id", -1))
        if state and getattr(record, "event", None) == "job_finished":
            state.share, state.finished = 1, True
            stage = str(state.job.tasks[0].stage)
            if all(each.finished for each in self._stages[stage]):
                self._line(f"Finished {stage}. {self._overall()}")
        if self._stopped.is_set():
            return True
        return record.levelno >= logging.WARNING

    def _follow(self) -> None:
        by_file = {progress_file(self._cache, s.job.key): s for s in self._states.values()}
        while not self._stopped.wait(1):
            for file in self._cache.glob("progress/*"):
                if (state := by_file.get(file)) and not state.finished:
                    with suppress(OSError, ValueError):  # the job has just ended
                        state.share = float(file.read_text())
            self._update()
            if time.monotonic() - self._last_line > _LINE_SECONDS:
                self._line(self._overall())

    def _update(self) -> None:
        for stage, states in self._stages.items():
            jobs = f"{sum(state.finished for state in states)} of {len(states)} jobs"
            self._bars.update(self._bar[stage], completed=_share(states), state=jobs)
        everything = _share([*self._states.values()])
        self._bars.update(self._bar["all"], completed=everything, state=self._overall())

    def _overall(self) -> str:
        share, elapsed = _share([*self._states.values()]), time.monotonic() - self._start
        if not 0.02 < share < 1:
            return f"{share:.0%} done."
        return f"{share:.0%} done, about {duration(elapsed * (1 - share) / share)} left."

    def _line(self, text: str) -> None:
        self._last_line = time.monotonic()
        if self._bars.disable:
            print(text, file=sys.stderr, flush=True)


def _share(states: list[_State]) -> float:
    return sum(s.share * s.seconds for s in states) / sum(state.seconds for state in states)
