"""Run one described job as a process of its own."""

import ctypes
import gc
import logging
import os
import platform
import resource
import sys
from contextlib import nullcontext
from pathlib import Path

from shiftbound._support.errors import InputError
from shiftbound.pipeline.execution.gpu_slots import gpu_slot

TORCH_STAGES = ("features", "train", "gibbs", "divergence", "proxy", "estimates")
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def configure_process() -> None:
    """Call this before NumPy and torch load, which is when they read the environment."""
    # One thread per job makes results independent of --cores.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), TOKENIZERS_PARALLELISM="false")
    os.environ["THP_MEM_ALLOC_ENABLE"] = "1"  # torch then asks for huge pages for large tensors
    # The collector would search the libraries' objects many times as they load, to free none.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if platform.libc_ver()[0] == "glibc":
        # By default each step's tensors go back to the system, to be faulted in again.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**29)


def run_job(description: str, log: str) -> None:
    """All output goes to `log`. Exits with the cause if the job fails."""
    configure_process()
    with Path(log).open("w") as stream:
        for descriptor in (sys.stdout.fileno(), sys.stderr.fileno()):
            os.dup2(stream.fileno(), descriptor)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("shiftbound").setLevel(logging.INFO)
    try:
        run_described(Path(description), owns_process=True)
    except InputError as error:
        sys.exit(str(error))
    logging.getLogger(__name__).info("Memory peaked at %d MB", peak_megabytes())
    gc.freeze()  # or the collector would search the libraries' objects at exit


def run_described(description: Path, owns_process: bool = False) -> None:
    """Compute each of the job's results, but for those stored since the run was planned.

    So a job that is forced starts afresh, while a second attempt goes on from the first.
    """
    from shiftbound.pipeline.cache.code import SOURCE_ROOT
    from shiftbound.pipeline.cache.store import Store
    from shiftbound.pipeline.execution.specs import JobSpec
    from shiftbound.pipeline.execution.tracking import progress_file
    from shiftbound.pipeline.execution.waves import CPU_ROOM, Room
    from shiftbound.pipeline.execution.worker import Worker

    job, cache = JobSpec.read(description), description.parents[2]
    if Path(job.source).resolve() != SOURCE_ROOT.resolve():
        raise InputError(
            f"This job was planned by the shiftbound in {job.source}, but found the one in "
            f"{SOURCE_ROOT}. Uninstall that one from the jobs' environment."
        )
    progress = progress_file(cache, f"{description.parent.name}/{description.stem}")
    given = job.resources
    try:
        with gpu_slot(given.jobs_per_gpu, given.usable_gpus) if given.gpu else nullcontext():
            room = CPU_ROOM
            if owns_process and description.parent.name in TORCH_STAGES:
                from shiftbound.pipeline.execution import torch_settings

                torch_settings.configure_torch(given.device)
                if given.gpu:  # half is left for what the estimates miss
                    free = torch_settings.free_gpu_megabytes() / given.jobs_per_gpu / 2
                    room = Room(min(free, given.stack_megabytes))
            worker = Worker(Store(cache), job.work, given.device)
            worker.run(description.stat().st_mtime, progress, room)
    finally:
        progress.unlink(missing_ok=True)


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
