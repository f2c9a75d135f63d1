"""Run one job: each of its tasks that is not stored yet."""

import inspect
import logging
import time
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, validate_call

from shiftbound._support import references
from shiftbound._support.errors import Diverged, InputError
from shiftbound._support.seeds import derive_seed
from shiftbound.study.digests import code_digest, content_digest
from shiftbound.study.result import Result
from shiftbound.study.store import Store

MAX_RESTARTS = 25
_RESTARTS_AT_FULL_RATE = 2
_log = logging.getLogger(__name__)


class Worker:
    """`job` is a description from `jobs.write_jobs`."""

    def __init__(self, store: Store, job: dict[str, Any]) -> None:
        self._store, self._job = store, job
        self.result = lru_cache(maxsize=16)(self._load_or_compute)

    def run(self) -> None:
        self._check_code()
        for address, task in self._job["tasks"].items():
            if task["stored"] and address not in self._store:
                start = time.perf_counter()
                result = self._compute(task)
                seconds = time.perf_counter() - start
                self._check_code()
                self._check_files(task)
                self._store.save(address, result, task | {"seconds": round(seconds, 3)})
                _log.info("%s took %.1f s", address, seconds)

    def _load_or_compute(self, address: str) -> Result:
        task = self._job["tasks"].get(address)
        return self._compute(task) if task and not task["stored"] else self._store.load(address)

    def _compute(self, task: dict[str, Any]) -> Result:
        function = _function(task["function"])
        arguments = task["settings"] | {name: Path(f["path"]) for name, f in task["files"].items()}
        for name, given in task["inputs"].items():
            many = isinstance(given, list)
            arguments[name] = [*map(self.result, given)] if many else self.result(given)
        if "device" in inspect.signature(function).parameters:
            arguments["device"] = self._job["device"]
        return _restarting(function, arguments)

    def _check_code(self) -> None:
        for module, planned in self._job["code"].items():
            if code_digest(module) != planned:
                raise _changed(f"The code of {module}")

    def _check_files(self, task: dict[str, Any]) -> None:
        for file in task["files"].values():
            path, memory = Path(file["path"]), self._store.root / "digests"
            if file["watched"] and content_digest(path, memory) != file["content"]:
                raise _changed(str(path))


@cache
def _function(reference: str) -> Callable[..., Result]:
    """The task's function, with its settings turned from JSON back into models."""
    config = ConfigDict(arbitrary_types_allowed=True)
    function: Callable[..., Result] = validate_call(config=config)(references.load(reference))
    return function


def _restarting(function: Callable[..., Result], arguments: dict[str, Any]) -> Result:
    """A fit that diverges starts again from a new seed, and its result says how often.

    When new seeds alone do not help, each further restart also halves the learning rate.
    """
    for restarts in range(MAX_RESTARTS + 1):
        changes: dict[str, Any] = {}
        if restarts:
            changes["seed"] = derive_seed(arguments["seed"], "restart", restarts)
        if restarts > _RESTARTS_AT_FULL_RATE and (schedule := arguments.get("schedule")):
            rate = schedule["learning_rate"] / 2 ** (restarts - _RESTARTS_AT_FULL_RATE)
            changes["schedule"] = schedule | {"learning_rate": rate}
        try:
            result = function(**arguments | changes)
        except Diverged as error:
            _log.warning("%s: %s", function.__name__, error)
            continue
        if restarts:
            result.values["restarts"] = restarts
        return result
    raise InputError(
        f"The fit '{function.__name__}' diverged {MAX_RESTARTS + 1} times. "
        "Lower its learning_rate, or set scale: true."
    )


def _changed(what: str) -> InputError:
    return InputError(
        f"{what} changed after this run was planned, so nothing more was stored. "
        "Run the same command again."
    )
