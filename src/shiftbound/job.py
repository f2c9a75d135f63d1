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
from typing import Any

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.gpu_slots import gpu_slot

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def configure_process() -> None:
    """Call this before NumPy and torch load, which is when they read the environment."""
    # One thread per job makes results independent of --cores.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), TOKENIZERS_PARALLELISM="false")
    os.environ["THP_MEM_ALLOC_ENABLE"] = "1"  # torch then asks for huge pages for large tensors
    if platform.libc_ver()[0] == "glibc":
        # By default each step's tensors go back to the system, to be faulted in again.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**29)


def run_job(cache: str, stage: str, name: str, log: str) -> None:
    """All output goes to `log`. Exits with the cause if the job fails."""
    configure_process()
    from shiftbound.study.jobs import read_job
    from shiftbound.study.store import Store
    from shiftbound.study.worker import Worker

    with Path(log).open("w") as stream:
        for descriptor in (sys.stdout.fileno(), sys.stderr.fileno()):
            os.dup2(stream.fileno(), descriptor)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("shiftbound").setLevel(logging.INFO)
    job = read_job(cache, stage, name)
    try:
        with gpu_slot(job["jobs_per_gpu"]) if job["gpu"] else nullcontext():
            _import_tasks(job)
            Worker(Store(Path(cache)), job).run()
    except InputError as error:
        sys.exit(str(error))
    logging.getLogger(__name__).info("Memory peaked at %d MB", peak_megabytes())


def _import_tasks(job: dict[str, Any]) -> None:
    """The collector would search torch's objects many times, and again at exit, to free none."""
    gc.disable()
    for function in {task["function"] for task in job["tasks"].values()}:
        references.load(function)
    gc.freeze()
    gc.enable()


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
