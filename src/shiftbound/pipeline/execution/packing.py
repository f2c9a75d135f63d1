"""Pack tasks into jobs, as targets ask for them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from typing import get_args

from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache.digests import digest
from shiftbound.pipeline.cache.graph import Cost, Graph, Task
from shiftbound.pipeline.cache.inventory import Inventory
from shiftbound.pipeline.execution.resources import longest_job_seconds, resources_of
from shiftbound.pipeline.execution.specs import JobSpec, Work
from shiftbound.settings.study import Stage, Study

_USUAL_SECONDS, _SHORTEST_SECONDS = 60, 4
_JOBS_PER_CORE, _MANY_JOBS = 8, 300
_GPU_SPEED = 30
"""A guess at how many cores' work a GPU does, which sets how many fits its jobs hold."""
_STAGES = get_args(Stage)
AnyTask = Task[Artifact]


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    """Ends in a digest of the spec, so that a name never comes to mean other work."""
    tasks: list[AnyTask]
    spec: JobSpec
    after: list[Job]
    stored: bool
    """Whether its results were all there when the run was planned. Otherwise none was."""

    @property
    def key(self) -> str:
        return f"{self.tasks[0].stage}/{self.name}"

    @property
    def seconds(self) -> float:
        return sum(task.cost.seconds for task in self.tasks)


@dataclass(eq=False)
class _Batch:
    """The tasks of a job that is being filled."""

    place: Hashable
    """What they must all have in common."""
    level: int
    """How many jobs of its stage it waits for, one after another."""
    tasks: list[AnyTask] = field(default_factory=list)
    seconds: float = 0


class Packer:
    """Jobs of about a minute, which hold only what has been asked for.

    A large study gets longer jobs, since Snakemake and SLURM are slow with many thousands. But each
    of the `cores` gets several, so that they all stay busy. `outputs` are the tables and figures.
    """

    def __init__(
        self,
        graph: Graph,
        outputs: Iterable[AnyTask],
        inventory: Inventory,
        study: Study,
        device: str,
        cores: int,
    ) -> None:
        self.jobs: dict[str, Job] = {}
        self._graph, self._inventory, self._study, self._device = graph, inventory, study, device
        self._job_of: dict[AnyTask, Job] = {}
        stored = [task for task in graph.tasks.values() if task.stage]
        self._order = {task: position for position, task in enumerate(stored)}
        self._needed_by = _needed_by(stored, outputs)
        total = sum(task.cost.seconds for task in stored if task.stage != "features")
        self._length = min(
            max(_USUAL_SECONDS, total / _MANY_JOBS), total / (_JOBS_PER_CORE * cores)
        )

    def jobs_for(self, tasks: Iterable[AnyTask]) -> list[Job]:
        """The jobs that store these tasks. Those, and all before them, are packed if need be."""
        wanted = [stored for task in tasks for stored in ((task,) if task.stage else task.sources)]
        unpacked, pending = set(), list(wanted)
        while pending:
            if (task := pending.pop()) not in unpacked and task not in self._job_of:
                unpacked.add(task)
                pending += task.sources
        batch_of = self._batches(sorted(unpacked, key=self._order.__getitem__))
        for task in batch_of:
            self._job(task, batch_of)
        return list(dict.fromkeys(self._job_of[task] for task in wanted))

    def priorities(self) -> dict[str, float]:
        """By `stage/name`, the seconds from a job's start to the end, given cores enough.

        If the highest goes first, no long job is left to run alone at the end.
        """
        found: dict[str, float] = defaultdict(float)
        for job in reversed(self.jobs.values()):
            found[job.key] += job.seconds
            for earlier in job.after:
                found[earlier.key] = max(found[earlier.key], found[job.key])
        return found

    def _batches(self, tasks: Sequence[AnyTask]) -> dict[AnyTask, _Batch]:
        batch_of: dict[AnyTask, _Batch] = {}
        filling: dict[Hashable, _Batch] = {}
        turns: dict[AnyTask, int] = {}
        for task in tasks:
            # Stored and missing tasks are kept apart. Counting the turns between the two along a
            # chain, and those back to an earlier stage, keeps jobs from waiting in a circle.
            missing = task not in self._inventory
            turn = max((turns.get(s, 0) + 2 * _goes_back(s, task) for s in task.sources), default=0)
            turns[task] = turn + (turn % 2 != missing)
            on_gpu = task.gpu and self._device == "cuda"
            place = task.stage, on_gpu, turns[task], self._needed_by[task], _batch_group(task)
            # A task stays with its inputs if it can, and else goes one level deeper. Were it put
            # in the next job of their level, all of a stage's jobs could end up in one queue.
            earlier = {batch_of[s] for s in task.sources if s.stage == task.stage and s in batch_of}
            level = max((batch.level + 1 for batch in earlier), default=0)
            choices = [batch for batch in earlier if len(earlier) == 1 and batch.place == place]
            choices += [filling[place, level]] if (place, level) in filling else []
            batch = next((each for each in choices if self._has_room(each, task, on_gpu)), None)
            if batch is None:
                batch = filling[place, level] = _Batch(place, level)
            batch.tasks.append(task)
            batch.seconds += task.cost.seconds
            batch_of[task] = batch
        return batch_of

    def _has_room(self, batch: _Batch, task: AnyTask, on_gpu: bool) -> bool:
        enough = max(self._length, _SHORTEST_SECONDS) * (_GPU_SPEED if on_gpu else 1)
        is_full = batch.seconds >= enough and task.cost != Cost()
        return not is_full and batch.seconds + task.cost.seconds <= longest_job_seconds(self._study)

    def _job(self, member: AnyTask, batch_of: dict[AnyTask, _Batch]) -> Job:
        if member not in self._job_of:
            batch = batch_of[member]
            tasks = batch.tasks
            others = (s for task in tasks for s in task.sources if batch_of.get(s) is not batch)
            after = list(dict.fromkeys(self._job(source, batch_of) for source in others))
            resources = resources_of(tasks, self._study, self._device)
            spec = JobSpec(Work.of(tasks, self._graph), resources, [job.key for job in after])
            # Snakemake reruns by its name a job that it saw killed, even if all is stored by now.
            stored = tasks[0] in self._inventory
            name = f"{tasks[0].group[:80]}-{digest([spec.json.decode(), stored])[:12]}"
            job = Job(name, tasks, spec, after, stored)
            self.jobs[job.key] = job
            self._job_of |= dict.fromkeys(tasks, job)
        return self._job_of[member]


def _needed_by(stored: Sequence[AnyTask], outputs: Iterable[AnyTask]) -> dict[AnyTask, int]:
    """For each task, a bit for each set of outputs with the same inputs that rests on it.

    Only tasks with the same bits share a job. So a failed fit costs only the outputs that need it.
    """
    bits: dict[frozenset[AnyTask], int] = {}
    needed_by = dict.fromkeys(stored, 0)
    for output in outputs:
        needed_by[output] = bits.setdefault(frozenset(output.parents()), 1 << len(bits))
    for task in reversed(stored):
        for source in task.sources:
            needed_by[source] |= needed_by[task]
    for task in stored:  # scoring a fit is not worth a job of its own
        if task.cost == Cost() and any(source.stage == task.stage for source in task.sources):
            needed_by[task] = reduce(and_, (needed_by[source] for source in task.sources))
    return needed_by


def _goes_back(source: AnyTask, task: AnyTask) -> bool:
    return _STAGES.index(source.stage) > _STAGES.index(task.stage)


def _batch_group(task: AnyTask) -> str | None:
    """Whom it may share a job with: a fault in one dataset or in a user's code spares the rest."""
    if task.stage in ("bounds", "report"):
        return None
    own_code = any(module.endswith(".py") for module in task.modules)
    return task.group if own_code else task.about.dataset
