"""Keyed tasks, and the graph that collects them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

from shiftbound._support import references
from shiftbound._support.signatures import signature_of
from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache.code import code_digest, code_files
from shiftbound.pipeline.cache.digests import digest
from shiftbound.settings.base import Settings
from shiftbound.settings.study import Stage


@dataclass(frozen=True)
class File:
    """An argument that enters a key by its content, not by its path."""

    path: Path
    content: str
    watched: bool = True
    """Whether `content` is the path's content digest, to be checked again before writing."""

    @property
    def argument(self) -> Path:
        """Stands for the path in a planned call."""
        return cast(Path, self)


class Code(str):
    """An argument that names code, as `module:name`. That code enters the key too."""


@dataclass(frozen=True)
class Cost:
    """A rough estimate for one CPU core, used only to size jobs."""

    seconds: float = 0.01
    megabytes: float = 0.0
    stored_megabytes: float = 0.01
    stack_megabytes: float = 0.0
    """What it holds on the device beside others of its kind. At 0 it runs alone."""


@dataclass(frozen=True)
class About:
    """What a result is of, for people. It is in no key, so shared work bears its first name."""

    dataset: str | None = None
    domains: tuple[str, ...] = ()
    model: str | None = None
    split_seed: int | None = None
    seed: int | None = None


@dataclass(frozen=True, eq=False)
class Task[Result: Artifact]:
    """A planned call. Its address is `<function's name>/<key>`."""

    address: str
    function: str
    settings: dict[str, Any]
    files: dict[str, File]
    inputs: dict[str, Task[Artifact] | list[Task[Artifact]]]
    values_only: frozenset[str]
    """The inputs whose arrays are not read."""
    modules: frozenset[str]
    """Whose code this task or any before it depends on."""
    stage: Stage | None
    """None for a cheap task, which is never stored: each job that needs it recomputes it."""
    cost: Cost
    gpu: bool
    about: About

    @property
    def result(self) -> Result:
        """Stands for the result in a planned call, which is how mypy checks that call."""
        return cast(Result, self)

    @property
    def kind(self) -> str:
        return self.address.partition("/")[0]

    @property
    def is_fit(self) -> bool:
        return "schedule" in self.settings

    @cached_property
    def group(self) -> str:
        """A job bears the name of its first task's group."""
        about = self.about
        words = [
            w for w in (about.dataset, about.model, about.split_seed, about.seed) if w is not None
        ]
        return re.sub(r"[^\w-]+", "_", "-".join(map(str, words))) or "study"

    def parents(self) -> Iterator[Task[Artifact]]:
        for value in self.inputs.values():
            yield from value if isinstance(value, list) else [value]

    @cached_property
    def sources(self) -> tuple[Task[Artifact], ...]:
        """The stored tasks that it is computed from, directly or through cheap ones."""
        found = (s for p in self.parents() for s in ((p,) if p.stage else p.sources))
        return tuple(dict.fromkeys(found))


class _ValuesOf(list[Task[Artifact]]):
    pass


def values_of(tasks: Sequence[Task[Artifact]]) -> list[dict[str, Any]]:
    """Stands for stored results without their arrays, in a planned call."""
    return cast(list[dict[str, Any]], _ValuesOf(tasks))


def results_of[Result: Artifact](tasks: Sequence[Task[Result]]) -> list[Result]:
    return [task.result for task in tasks]


class Graph:
    """Tasks in an order in which they can run. Asking twice for the same work gives one task.

    `declared` gives, by a user's `.py` file, the other files that it reads.
    """

    def __init__(self, declared: Mapping[Path, Sequence[File]] | None = None) -> None:
        self.tasks: dict[str, Task[Artifact]] = {}
        self._about, self._declared = About(), declared or {}
        self.code_files, self._digest_of = cache(code_files), cache(self._module_digest)
        self._plain = cache(lambda settings: settings.model_dump(mode="json"))

    @contextmanager
    def about(self, about: About) -> Iterator[None]:
        outer, self._about = self._about, about
        try:
            yield
        finally:
            self._about = outer

    def stub[**Parameters, Result: Artifact](
        self,
        function: Callable[Parameters, Result],
        stage: Stage | None = None,
        cost: Cost = Cost(),
        gpu: bool = False,
    ) -> Callable[Parameters, Task[Result]]:
        """Like `function`, but a call plans the work instead of doing it.

        An argument is a task's `.result` or a list of them, a file's `.argument`, a `Code`,
        settings, or plain JSON.
        """
        reference, names = _described(function)

        def plan(*given: Parameters.args, **named: Parameters.kwargs) -> Task[Result]:
            arguments = dict(zip(names, given, strict=False)) | named
            return cast(Task[Result], self._add(reference, arguments, stage, cost, gpu))

        return plan

    def declared_files(self, module: str) -> list[File]:
        """What the config says that a module, or any code that it imports, reads."""
        code = self.code_files(module)
        return [
            file for reader, files in self._declared.items() if reader in code for file in files
        ]

    def _module_digest(self, module: str) -> list[str]:
        read = sorted(file.content for file in self.declared_files(module))
        return [code_digest(self.code_files(module)), *read]

    def _add(
        self, function: str, arguments: dict[str, Any], stage: Stage | None, cost: Cost, gpu: bool
    ) -> Task[Artifact]:
        settings: dict[str, Any] = {}
        files: dict[str, File] = {}
        inputs: dict[str, Task[Artifact] | list[Task[Artifact]]] = {}
        parents: list[Task[Artifact]] = []
        for name, value in arguments.items():
            if isinstance(value[0] if isinstance(value, list) and value else value, Task):
                inputs[name] = value
                parents += value if isinstance(value, list) else [value]
            elif isinstance(value, File):
                files[name] = value
            else:
                settings[name] = self._plain(value) if isinstance(value, Settings) else value
        named = [function, *(v for _, v in sorted(settings.items()) if isinstance(v, Code))]
        modules = [reference.rpartition(":")[0] for reference in named]
        contents = {name: file.content for name, file in files.items()}
        kind = function.rpartition(":")[2]
        key = digest(
            [kind, [*map(self._digest_of, modules)], settings, contents, addresses(inputs)]
        )
        if (address := f"{kind}/{key}") not in self.tasks:
            lineage = frozenset(modules).union(*{parent.modules for parent in parents})
            values_only = frozenset(n for n, v in inputs.items() if isinstance(v, _ValuesOf))
            about = self._about
            if about.dataset and not about.domains:
                domains = {domain for parent in parents for domain in parent.about.domains}
                about = replace(about, domains=tuple(sorted(domains)))
            self.tasks[address] = Task(
                address,
                function,
                settings,
                files,
                inputs,
                values_only,
                lineage,
                stage,
                cost,
                gpu,
                about,
            )
        return self.tasks[address]


@cache
def _described(function: Callable[..., Artifact]) -> tuple[str, tuple[str, ...]]:
    return references.name_of(function), tuple(signature_of(function).parameters)


def addresses(
    inputs: Mapping[str, Task[Artifact] | Sequence[Task[Artifact]]],
) -> dict[str, str | list[str]]:
    return {
        name: value.address if isinstance(value, Task) else [task.address for task in value]
        for name, value in inputs.items()
    }
