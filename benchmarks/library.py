"""Time and peak memory of `estimate` at several sizes, and the time of Eq. 16 with 100 draws."""

import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from shiftbound.pipeline.execution.process import peak_megabytes


def time_estimate(rows: int, width: int) -> str:
    import shiftbound

    generator = np.random.default_rng(0)
    centres = generator.standard_normal((10, width), np.float32) * 5 / width**0.5
    labels = generator.integers(10, size=(2, rows))
    source, target = (
        centres[y] + generator.standard_normal((rows, width), np.float32) for y in labels
    )
    start = time.perf_counter()
    result = shiftbound.estimate(
        lambda inputs: inputs @ centres.T, source, labels[0], target + 0.05
    )
    seconds, peak = time.perf_counter() - start, peak_megabytes()
    assert "Without features" not in result.assumptions  # the full method ran
    return f"estimate, {rows:,} + {rows:,} rows of {width}: {seconds:.1f} s, {peak:,.0f} MB"


def time_equation_16() -> str:
    """At the size of a PACS pair. No critic stops early, which is the slowest case."""
    import torch

    import shiftbound

    torch.set_num_threads(1)
    torch.manual_seed(0)
    source, target = map(shiftbound.Unlabelled, torch.randn(2, 500, 2048))
    draws = shiftbound.Stack.of(torch.nn.Linear(2048, 7)).reinitialised(100, 0)
    start = time.perf_counter()
    shiftbound.dependent_divergence(draws, source, target, shiftbound.Schedule(stop_error=0))
    return f"Eq. 16, 100 draws of a linear model, one core: {time.perf_counter() - start:.1f} s"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_process:
        for size in ((2000, 2048), (10_000, 512), (100_000, 512)):
            print(fresh_process.submit(time_estimate, *size).result())
        print(fresh_process.submit(time_equation_16).result())
