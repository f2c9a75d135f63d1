"""Tasks and jobs as they are written down, so that a job runs without the config."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache.code import SOURCE_ROOT, CodeDigest
from shiftbound.pipeline.cache.graph import About, File, Graph, Task, addresses


@dataclass(frozen=True)
class TaskSpec:
    function: str
    about: About
    stored: bool
    settings: dict[str, Any]
    files: dict[str, File]
    inputs: dict[str, str | list[str]]
    values_only: list[str]
    estimated_seconds: float
    stack_megabytes: float


@dataclass(frozen=True)
class Work:
    """Tasks by address, in an order in which they can run, with the cheap ones that they need."""

    tasks: dict[str, TaskSpec]
    sources: dict[str, str]
    """The function of each stored result that they read, by address."""
    code: dict[str, CodeDigest] = field(default_factory=dict)
    """The digest of each file of code, as it was planned."""
    declared: list[File] = field(default_factory=list)
    """What the config says that this code reads."""

    @classmethod
    def of(cls, tasks: Iterable[Task[Artifact]], graph: Graph | None = None) -> Work:
        """With a graph, the work refuses to store anything once its code has changed."""
        needed: dict[Task[Artifact], None] = {}

        def include(task: Task[Artifact]) -> None:
            for parent in task.parents():
                if parent.stage is None and parent not in needed:
                    include(parent)
            needed[task] = None

        for task in tasks:
            include(task)
        specs = {task.address: _spec(task) for task in needed}
        sources = {p.address: p.function for task in needed for p in task.parents() if p.stage}
        if graph is None:
            return cls(specs, sources)
        modules = sorted(frozenset().union(*{task.modules for task in needed}))
        code = {
            str(f): value for module in modules for f, value in graph.code_files(module).items()
        }
        declared = [file for module in modules for file in graph.declared_files(module)]
        return cls(specs, sources, dict(sorted(code.items())), declared)

    @classmethod
    def to_read(cls, tasks: Collection[Task[Artifact]], graph: Graph | None = None) -> Work:
        """Enough to get these results, once all that is stored is there."""
        work = cls.of([task for task in tasks if not task.stage], graph)
        work.sources.update({task.address: task.function for task in tasks if task.stage})
        return work


def _spec(task: Task[Artifact]) -> TaskSpec:
    return TaskSpec(
        task.function,
        task.about,
        task.stage is not None,
        task.settings,
        task.files,
        addresses(task.inputs),
        sorted(task.values_only),
        task.cost.seconds,
        task.cost.stack_megabytes,
    )


@dataclass(frozen=True)
class JobResources:
    gpu: int
    jobs_per_gpu: int
    usable_gpus: list[str]
    """On the machine that planned the job."""
    account: str | None
    partition: str | None
    mem_mb: int
    stack_megabytes: float
    """The most that the tasks which run side by side may take on the device."""
    runtime: int
    """Of the first attempt, in minutes."""
    max_runtime: int

    def runtime_of(self, attempt: int) -> int:
        return min(self.runtime * attempt, self.max_runtime)

    @property
    def device(self) -> str:
        return "cuda" if self.gpu else "cpu"


@dataclass(frozen=True)
class JobSpec:
    work: Work
    resources: JobResources
    after: list[str]
    """The jobs, as `stage/name`, whose results it reads."""
    source: str = str(SOURCE_ROOT)
    """The copy of shiftbound that planned it. A conda environment brings only the libraries."""

    @cached_property
    def json(self) -> bytes:
        return _JOB.dump_json(self)

    @classmethod
    def read(cls, path: Path) -> JobSpec:
        return _JOB.validate_json(path.read_bytes())


_JOB = TypeAdapter(JobSpec)


def job_file(cache: Path, key: str, suffix: str) -> Path:
    """`key` is `stage/name`. `.json` describes a job, and `.done` says that it is stored."""
    return cache / "jobs" / f"{key}{suffix}"
