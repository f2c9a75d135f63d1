"""Compute tasks, and store their results."""

import inspect
import logging
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from shiftbound._support import references
from shiftbound._support.errors import Diverged, InputError
from shiftbound._support.progress import following
from shiftbound._support.seeds import derive_seed
from shiftbound._support.together import run_together
from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache.digests import content_digest
from shiftbound.pipeline.cache.environment import versions
from shiftbound.pipeline.cache.graph import File
from shiftbound.pipeline.cache.store import Arrays, Damaged, Header, Store, Stored, lineage
from shiftbound.pipeline.execution.specs import TaskSpec, Work
from shiftbound.pipeline.execution.tracking import CURVE, TaskListener, Tracker
from shiftbound.pipeline.execution.waves import CPU_ROOM, Room, waves
from shiftbound.pipeline.tasks.device import DEVICE

MAX_RESTARTS = 25
_RESTARTS_AT_FULL_RATE = 2
_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, store: Store, work: Work, device: str = "cpu") -> None:
        self._store, self._work, self._device = store, work, device
        self.result = lru_cache(maxsize=16)(self._load_or_compute)
        self._checksum = cache(lambda address: self._load(address, False).header.checksum)

    def run(
        self, since: float = 0, progress_file: Path | None = None, room: Room = CPU_ROOM
    ) -> None:
        """Store each task's result, unless it was stored after the time `since`."""
        self.check_code()
        todo = {
            address: task
            for address, task in self._work.tasks.items()
            if task.stored and not self._is_stored(address, since)
        }
        tracker = Tracker({a: task.estimated_seconds for a, task in todo.items()}, progress_file)
        for wave in waves(todo, self._sources, room):
            start = time.perf_counter()
            listeners = {address: TaskListener(tracker, address) for address in wave}
            calls = {a: partial(self._followed, todo[a], listeners[a]) for a in wave}
            results = dict(run_together(calls)) if len(wave) > 1 else {wave[0]: calls[wave[0]]()}
            seconds = round((time.perf_counter() - start) / len(wave), 3)
            self.check_code()
            for address in wave:
                arrays, values = results[address].save()
                self._save(address, arrays | listeners[address].curve(), values, seconds)
                tracker.advance(address, 1, "stored")

    def _followed(self, task: TaskSpec, listener: TaskListener) -> Artifact:
        arguments = self._arguments(task)
        with following(listener):
            return self._compute(task, arguments)

    def _save(self, address: str, arrays: Arrays, values: dict[str, Any], seconds: float) -> None:
        task = self._work.tasks[address]
        self._check_files([*task.files.values(), *self._work.declared])
        made_from = lineage(map(self._checksum, self._sources(task)))
        header = Header("", made_from, versions() | {"device": self._device}, seconds)
        self._store.save(address, Stored(arrays, values, header), _record(task))
        _log.info("%s took %.1f s", address, seconds)

    def checksums(self, address: str) -> list[str]:
        """Of a stored result, or of those that a cheap one is computed from."""
        task = self._work.tasks.get(address)
        return [
            *map(self._checksum, self._sources(task) if task and not task.stored else [address])
        ]

    def _is_stored(self, address: str, since: float) -> bool:
        path = self._store.path(address)
        return path.exists() and path.stat().st_mtime > since

    def _sources(self, task: TaskSpec) -> set[str]:
        found = set()
        for given in task.inputs.values():
            for address in given if isinstance(given, list) else [given]:
                stored = address in self._work.sources
                found |= {address} if stored else self._sources(self._work.tasks[address])
        return found

    def _load(self, address: str, arrays: bool = True) -> Stored:
        try:
            return self._store.load(address, arrays)
        except Damaged:
            self._store.remove(address)  # its size and dates may not have changed
            raise

    def _load_or_compute(self, address: str) -> Any:
        task = self._work.tasks.get(address)
        if task and not task.stored:
            return self._compute(task, self._arguments(task))
        stored = self._load(address)
        arrays = {name: array for name, array in stored.arrays.items() if name != CURVE}
        function = task.function if task else self._work.sources[address]
        return _types(function)["return"].load(arrays, stored.values)

    def _arguments(self, task: TaskSpec) -> dict[str, Any]:
        arguments = {
            name: _validator(task.function, name)(value) for name, value in task.settings.items()
        }
        arguments |= {name: file.path for name, file in task.files.items()}
        for name, given in task.inputs.items():
            if name in task.values_only:
                arguments[name] = [self._load(address, False).values for address in given]
            elif isinstance(given, list):
                arguments[name] = [*map(self.result, given)]
            else:
                arguments[name] = self.result(given)
        return arguments

    def _compute(self, task: TaskSpec, arguments: dict[str, Any]) -> Artifact:
        token = DEVICE.set(self._device)
        try:
            return restarting(references.load(task.function), arguments)
        finally:
            DEVICE.reset(token)

    def check_code(self) -> None:
        for file, planned in self._work.code.items():
            if not planned.matches(Path(file)):
                raise _changed(f"The code in {file}")

    def _check_files(self, files: list[File]) -> None:
        memory = self._store.root / "digests"
        for file in files:
            if file.watched and content_digest(file.path, memory) != file.content:
                raise _changed(str(file.path))


def _record(task: TaskSpec) -> dict[str, Any]:
    files = {name: {"path": str(f.path), "content": f.content} for name, f in task.files.items()}
    described = {"settings": task.settings, "files": files, "inputs": task.inputs}
    return {"function": task.function, **asdict(task.about), **described}


@cache
def _types(function: str) -> dict[str, Any]:
    return get_type_hints(inspect.unwrap(references.load(function)))


@cache
def _validator(function: str, parameter: str) -> Callable[[Any], Any]:
    """Turns a setting from JSON back into the parameter's type."""
    adapter = cache(lambda: TypeAdapter(_types(function).get(parameter, Any)))
    # An input that was left out is None or an empty list, of a type that pydantic cannot build.
    return lambda value: value if value in (None, []) else adapter().validate_python(value)


def restarting(function: Callable[..., Artifact], arguments: dict[str, Any]) -> Artifact:
    """A fit that diverges starts again from a new seed, and its result says how often.

    When new seeds alone do not help, each further restart also halves the learning rate.
    """
    for restarts in range(MAX_RESTARTS + 1):
        changes: dict[str, Any] = {}
        if restarts:
            changes["seed"] = derive_seed(arguments["seed"], "restart", restarts)
        if restarts > _RESTARTS_AT_FULL_RATE and (schedule := arguments.get("schedule")):
            rate = schedule.learning_rate / 2 ** (restarts - _RESTARTS_AT_FULL_RATE)
            changes["schedule"] = schedule.model_copy(update={"learning_rate": rate})
        try:
            return replace(function(**arguments | changes), restarts=restarts)
        except Diverged as error:
            _log.warning("%s: %s", function.__name__, error)
    raise InputError(
        f"The fit '{function.__name__}' diverged {MAX_RESTARTS + 1} times. "
        "Lower its learning_rate, or set scale: true."
    )


def _changed(what: str) -> InputError:
    return InputError(
        f"{what} changed after this run was planned, so nothing more was stored. "
        "Run the same command again."
    )
