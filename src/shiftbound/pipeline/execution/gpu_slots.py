"""Spread the jobs of one machine over its GPUs."""

import getpass
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def gpu_slot(jobs_per_gpu: int, usable: Sequence[str]) -> Iterator[None]:
    """Wait for a free place on a GPU, and make that the only one visible. Enter before torch loads.

    `usable` are the GPUs that worked when the run was planned. What SLURM assigned is kept.
    """
    visible = [gpu for gpu in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",") if gpu]
    gpus = list(usable)
    if "SLURM_JOB_ID" in os.environ:
        gpus = [gpu for gpu in visible if gpu in usable] if len(visible) > 1 else []
    if not gpus:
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
