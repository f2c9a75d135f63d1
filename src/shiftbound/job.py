"""Run one described job as a process of its own."""

import logging
import os
import sys
from contextlib import nullcontext
from pathlib import Path

from shiftbound.errors import InputError
from shiftbound.gpu_slots import gpu_slot

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def run_job(cache: str, stage: str, name: str, log: str) -> None:
    """All output goes to `log`. Exits with the cause if the job fails."""
    # One thread per job makes results independent of --cores. NumPy reads this as it loads.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), TOKENIZERS_PARALLELISM="false")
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
            Worker(Store(Path(cache)), job).run()
    except InputError as error:
        sys.exit(str(error))
