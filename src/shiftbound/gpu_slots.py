"""Spread the jobs of one machine over its GPUs."""

import getpass
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from filelock import FileLock, Timeout

from shiftbound._support import hardware


@contextmanager
def gpu_slot(jobs_per_gpu: int) -> Iterator[None]:
    """Wait for a free place on a GPU, and make that the only one visible. Enter before torch loads.

    A GPU that SLURM assigned is left as it is.
    """
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = visible.split(",") if visible else [*map(str, range(len(hardware.gpu_capabilities())))]
    if not gpus or ("SLURM_JOB_ID" in os.environ and len(gpus) == 1):
        yield
        return
    folder = Path(tempfile.gettempdir(), f"shiftbound-gpus-{getpass.getuser()}")
    folder.mkdir(exist_ok=True)
    while True:
        for slot, gpu in product(range(jobs_per_gpu), gpus):
            try:
                held = FileLock(folder / f"{gpu.replace('/', '-')}.{slot}").acquire(timeout=0)
            except Timeout:
                continue
            with held:
                os.environ["CUDA_VISIBLE_DEVICES"] = gpu
                yield
            return
        time.sleep(0.2)
