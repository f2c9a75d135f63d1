"""Pack tasks into jobs, and write down each job so that it runs without the config."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shiftbound._support.atomic import write_if_different
from shiftbound.settings.study import Resources, Stage, Study
from shiftbound.study.digests import digest
from shiftbound.study.graph import Graph, Task, addresses
from shiftbound.study.store import FORMAT_VERSION, Store

JOB_SECONDS = 60
_FEW_JOBS, _MANY_JOBS = 8, 300
_SHORTEST_SECONDS, _LONGEST_SECONDS = 8, 8 * 3600
GPU_STAGES: tuple[Stage, ...] = ("features", "train", "gibbs", "divergence", "proxy")
_BASE_MEGABYTES = 2000


@dataclass(frozen=True)
class Job:
    stage: Stage
    name: str
    tasks: list[Task]

    @property
    def key(self) -> str:
        return f"{self.stage}/{self.name}"

    @property
    def seconds(self) -> float:
        return sum(task.seconds for task in self.tasks)

    def marker(self, cache: Path) -> Path:
        """The file by which Snakemake knows that all the tasks are stored."""
        return cache / "jobs" / self.stage / f"{self.name}.done"


def pack(graph: Graph) -> list[Job]:
    """Jobs of about a minute, each from one stage, and from one group unless that is very short.

    A large study gets longer jobs, since Snakemake and SLURM are slow with many thousands. A small
    one gets shorter jobs, to keep a few cores busy.
    """
    total = sum(task.seconds for task in graph.tasks.values() if task.stage != "features")
    length = min(max(JOB_SECONDS, total / _MANY_JOBS), total / _FEW_JOBS, _LONGEST_SECONDS)
    batches: list[tuple[Stage, list[Task]]] = []
    filling: dict[tuple[Stage, str], list[Task]] = {}
    seconds: dict[tuple[Stage, str], float] = {}
    for task in graph.tasks.values():
        if task.stage:
            place = task.stage, _company(task)
            same_group = place in filling and filling[place][-1].group == task.group
            if seconds.get(place, math.inf) >= max(length * same_group, _SHORTEST_SECONDS):
                filling[place], seconds[place] = [], 0
                batches.append((task.stage, filling[place]))
            filling[place].append(task)
            seconds[place] += task.seconds
    return [
        Job(stage, f"{tasks[0].group}-{digest([task.address for task in tasks])[:12]}", tasks)
        for stage, tasks in batches
    ]


def _company(task: Task) -> str:
    """Whom it may share a job with: a fault in one dataset or in a user's code spares the rest."""
    if task.stage == "bounds":  # only the report waits for these
        return ""
    own_code = any(module.endswith(".py") for module in task.modules)
    return task.group if own_code else task.group.partition("-")[0]


def write_jobs(
    jobs: list[Job], graph: Graph, study: Study, store: Store, device: str
) -> dict[str, dict[str, Any]]:
    """Write each job's description, and make its marker agree with the store.

    Gives, by `stage/name`, what a scheduler needs to know: each description but its tasks.
    """
    job_of, stored = {task.address: job for job in jobs for task in job.tasks}, store.addresses()
    needs = {}
    for job in jobs:
        marker = job.marker(store.root)
        description = _describe(job, job_of, graph) | _resources(job, study, device)
        write_if_different(marker.with_suffix(".json"), json.dumps(description).encode())
        needs[job.key] = description | {"tasks": None, "code": None}
        if not all(task.address in stored for task in job.tasks):
            marker.unlink(missing_ok=True)
        elif not marker.exists():
            marker.touch()
    return needs


def priorities(jobs: list[Job], needs: dict[str, dict[str, Any]]) -> dict[str, float]:
    """By `stage/name`, the seconds from a job's start to the study's end, given cores enough.

    If the highest goes first, no long job is left to run alone at the end.
    """
    waiting: dict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        for marker in needs[job.key]["after"]:
            waiting[marker].append(job)
    found: dict[str, float] = {}

    def remaining(job: Job) -> float:
        if job.key not in found:
            later = waiting[job.marker(Path()).as_posix()]
            found[job.key] = job.seconds + max(map(remaining, later), default=0)
        return found[job.key]

    return {job.key: remaining(job) for job in jobs}


def pending(
    jobs: list[Job], needs: dict[str, dict[str, Any]], store: Store
) -> list[tuple[Job, list[Task]]]:
    """The last job and those it waits for, if they have tasks left to store; and those tasks."""
    unseen, stored = {job.marker(Path()).as_posix(): job for job in jobs}, store.addresses()
    found, wanted = [], [*unseen][-1:]
    while wanted:
        job = unseen.pop(wanted.pop(), None)
        if job and (missing := [task for task in job.tasks if task.address not in stored]):
            found.append((job, missing))
            wanted += needs[job.key]["after"]
    return found


def read_job(cache: str, stage: str, name: str) -> dict[str, Any]:
    return dict(json.loads(Path(cache, "jobs", stage, f"{name}.json").read_bytes()))


def _describe(job: Job, job_of: dict[str, Job], graph: Graph) -> dict[str, Any]:
    needed: dict[str, Task] = {}

    def include(task: Task) -> None:
        for parent in task.parents():
            if parent.stage is None and parent.address not in needed:
                include(parent)
        needed[task.address] = task

    for task in job.tasks:
        include(task)
    earlier = {
        f"jobs/{before.key}.done"
        for task in needed.values()
        for parent in task.parents()
        if (before := job_of.get(parent.address)) and before is not job
    }
    modules = frozenset().union(*{task.modules for task in job.tasks})
    return {
        "format": FORMAT_VERSION,
        "after": sorted(earlier),
        "code": {module: graph.code_digest(module) for module in sorted(modules)},
        "tasks": {address: describe_task(task) for address, task in needed.items()},
    }


def describe_task(task: Task) -> dict[str, Any]:
    return {
        "function": task.function,
        "stored": task.stage is not None,
        "settings": task.settings,
        "files": {
            name: {"path": str(file.path), "content": file.content, "watched": file.watched}
            for name, file in task.files.items()
        },
        "inputs": addresses(task.inputs),
    }


def _resources(job: Job, study: Study, device: str) -> dict[str, Any]:
    chosen, cluster = study.resources.get(job.stage, Resources()), study.cluster
    on_gpu = device == "cuda" and job.stage in GPU_STAGES
    megabytes = _BASE_MEGABYTES + max(task.megabytes for task in job.tasks)
    return {
        "device": "cuda" if on_gpu else "cpu",
        "gpu": int(on_gpu),
        "jobs_per_gpu": study.jobs_per_gpu,
        "account": cluster.account,
        "partition": (on_gpu and cluster.gpu_partition) or cluster.partition,
        "mem_mb": chosen.mem_mb or math.ceil(megabytes),
        "runtime": chosen.runtime or 10 + math.ceil(3 * job.seconds / 60),
    }
