"""What a job asks the scheduler for, and which device it computes on."""

import logging
import math
import shutil
from collections.abc import Sequence

from shiftbound._support import hardware
from shiftbound._support.errors import InputError
from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.execution.specs import JobResources
from shiftbound.pipeline.execution.waves import CPU_ROOM
from shiftbound.settings.study import Resources, Study

_BASE_MEGABYTES = 2000
_BASE_MINUTES, _MARGIN = 10, 3
_GPU_STACK_MEGABYTES, _SHARE_ON_THE_HOST = 40_000, 1 / 3


def longest_job_seconds(study: Study) -> float:
    """The most estimated work whose request, with its margin, is within the time limit."""
    return (study.cluster.max_runtime - _BASE_MINUTES) * 60 / _MARGIN


def resources_of(tasks: Sequence[Task[Artifact]], study: Study, device: str) -> JobResources:
    """The tasks are of one stage, and all or none of them can use a GPU."""
    first, cluster = tasks[0], study.cluster
    chosen = (first.stage and study.resources.get(first.stage)) or Resources()
    on_gpu = device == "cuda" and first.gpu
    room = _GPU_STACK_MEGABYTES if on_gpu else CPU_ROOM.megabytes
    stacked = min(sum(task.cost.stack_megabytes for task in tasks), room)
    megabytes = _BASE_MEGABYTES + max(task.cost.megabytes for task in tasks)
    megabytes += stacked * _SHARE_ON_THE_HOST if on_gpu else stacked
    minutes = _BASE_MINUTES + math.ceil(_MARGIN * sum(task.cost.seconds for task in tasks) / 60)
    limit = cluster.max_runtime
    if "max_runtime" not in cluster.model_fields_set:  # a default gives way to what was asked for
        limit = max(limit, chosen.runtime or 0)
    return JobResources(
        gpu=int(on_gpu),
        jobs_per_gpu=study.jobs_per_gpu,
        usable_gpus=[*hardware.gpus().usable] if on_gpu and not cluster.gpu_partition else [],
        account=cluster.account,
        partition=(cluster.gpu_partition if on_gpu else None) or cluster.partition,
        mem_mb=chosen.mem_mb or math.ceil(megabytes),
        stack_megabytes=stacked,
        runtime=min(chosen.runtime or minutes, limit),
        max_runtime=limit,
    )


def choose_device(study: Study) -> str:
    if study.device == "cpu" or study.cluster.gpu_partition:
        return "cpu" if study.device == "cpu" else "cuda"
    gpus = hardware.gpus()
    # A host that submits to SLURM need not have a GPU itself.
    if gpus.usable or (study.device == "cuda" and shutil.which("sbatch")):
        return "cuda"
    if study.device == "cuda":
        raise InputError(
            "device: cuda was asked for, but there is no GPU that torch can use"
            + (f" ({gpus.problem})" if gpus.problem else "")
            + ". Set device: cpu."
        )
    if gpus.problem:
        logging.getLogger(__name__).warning(
            "Running on the CPU: torch cannot use this machine's GPU (%s). To use it, install "
            "a build of torch that suits the card and its driver.",
            gpus.problem,
        )
    return "cpu"
