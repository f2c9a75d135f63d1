"""Keyed tasks, and the graph that collects them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from shiftbound.settings.base import Settings
from shiftbound.settings.study import Stage
from shiftbound.study.digests import code_digest, digest


@dataclass(frozen=True)
class File:
    """An argument that enters a key by its content, not by its path."""

    path: Path
    content: str
    watched: bool = True
    """Whether `content` is the path's content digest, to be checked again before writing."""


@dataclass(frozen=True)
class Code:
    """An argument that names code, as `module:name`. That code enters the key too."""

    reference: str


@dataclass(frozen=True, eq=False)
class Task:
    address: str
    function: str
    settings: dict[str, Any]
    files: dict[str, File]
    inputs: dict[str, "Task | list[Task]"]
    modules: frozenset[str]
    """Whose code this task or any before it depends on."""
    stage: Stage | None
    """None for a cheap task, which is never stored: each job that needs it recomputes it."""
    group: str
    seconds: float
    megabytes: float
    stored_megabytes: float

    def parents(self) -> Iterator["Task"]:
        for value in self.inputs.values():
            yield from value if isinstance(value, list) else [value]


@dataclass(frozen=True)
class Cost:
    """A rough estimate for one CPU core, used only to size jobs."""

    seconds: float = 0.01
    megabytes: float = 0.0
    stored_megabytes: float = 0.01


class Graph:
    """Tasks in an order in which they can run. Asking twice for the same work gives one task."""

    def __init__(self) -> None:
        self.tasks: dict[str, Task] = {}
        self._group = "study"
        self.code_digest = cache(code_digest)
        self._plain = cache(lambda settings: settings.model_dump(mode="json"))

    @contextmanager
    def grouped(self, *words: object) -> Iterator[None]:
        """New tasks share jobs with others of the same group and stage, and jobs bear its name."""
        outer, self._group = self._group, re.sub(r"[^\w-]+", "_", "-".join(map(str, words)))
        try:
            yield
        finally:
            self._group = outer

    def add(
        self, stage: Stage | None, function: str, cost: Cost | None = None, /, **arguments: Any
    ) -> Task:
        """Plan a call of `shiftbound.tasks.<function>`, which is written `module:name`.

        An argument is a task, a list of tasks, a `File`, a `Code`, settings or plain JSON.
        """
        function = f"shiftbound.tasks.{function}"
        settings: dict[str, Any] = {}
        files: dict[str, File] = {}
        inputs: dict[str, Task | list[Task]] = {}
        references = [function]
        for name, value in arguments.items():
            if isinstance(value[0] if isinstance(value, list) and value else value, Task):
                inputs[name] = value
            elif isinstance(value, File):
                files[name] = value
            elif isinstance(value, Code):
                settings[name] = value.reference
                references.append(value.reference)
            else:
                settings[name] = self._plain(value) if isinstance(value, Settings) else value
        modules = [reference.rpartition(":")[0] for reference in references]
        code = [self.code_digest(module) for module in modules]
        contents = {name: file.content for name, file in files.items()}
        key = digest([function, code, settings, contents, addresses(inputs)])
        address = f"{function.rpartition(':')[2]}/{key}"
        if address not in self.tasks:
            parents = [t for v in inputs.values() for t in (v if isinstance(v, list) else [v])]
            lineage = frozenset(modules).union(*(parent.modules for parent in parents))
            cost = cost or Cost()
            self.tasks[address] = Task(
                address,
                function,
                settings,
                files,
                inputs,
                lineage,
                stage,
                self._group,
                cost.seconds,
                cost.megabytes,
                cost.stored_megabytes,
            )
        return self.tasks[address]


def addresses(inputs: Mapping[str, Task | Sequence[Task]]) -> dict[str, str | list[str]]:
    return {
        name: value.address if isinstance(value, Task) else [task.address for task in value]
        for name, value in inputs.items()
    }
