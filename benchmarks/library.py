"""CPU time, on one thread, and peak memory of `estimate`, of `Monitor`, and of Eq. 16."""

import os
import time
import timeit
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from shiftbound.pipeline.execution.process import peak_megabytes


def time_estimate(rows: int, width: int) -> str:
    import shiftbound

    generator = np.random.default_rng(0)
    centres = generator.standard_normal((10, width), np.float32) * 5 / width**0.5
    labels = generator.integers(10, size=(2, rows))
    source, target = (
        centres[y] + generator.standard_normal((rows, width), np.float32) for y in labels
    )
    start = time.process_time()
    result = shiftbound.estimate(
        lambda inputs: inputs @ centres.T, source, labels[0], target + 0.05
    )
    seconds, peak = time.process_time() - start, peak_megabytes()
    assert "Without features" not in result.assumptions  # the full method ran
    return f"estimate, {rows:,} + {rows:,} rows of {width}: {seconds:.1f} s, {peak:,.0f} MB"


def census(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """In the shape of the table Adult: five numbers, and seven categories of 2 to 40 values."""
    generator = np.random.default_rng(0)
    labels = generator.random(rows) < 0.25
    table = pd.DataFrame({f"number{i}": generator.normal(labels / (1 + i)) for i in range(5)})
    for values in (2, 5, 6, 7, 14, 16, 40):
        codes = (generator.zipf(2, rows) + labels * generator.integers(2, size=rows)) % values
        table[f"one_of_{values}"] = pd.Categorical(codes.astype(str))
    return table, labels


def time_monitor(rows: int = 5000) -> str:
    """Further batches, after the first has fitted the source. Each time is a median of five."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    import shiftbound

    table, labels = census(3 * rows)
    model = HistGradientBoostingClassifier(random_state=0).fit(table[:rows], labels[:rows])
    monitor = shiftbound.Monitor(model, table[rows:-rows], labels[rows:-rows])
    batch = table[-rows:]
    monitor.estimate(batch)
    drifted = batch.assign(number0=batch["number0"] + 1.5)
    broken = batch.assign(number0=batch["number0"] + 9 * (np.arange(rows) % 8 == 0))
    calls = {
        "unshifted": lambda: monitor.estimate(batch),
        "drifted": lambda: monitor.estimate(drifted),
        "an eighth broken": lambda: monitor.estimate(broken),
        "of which the model": lambda: (model.predict(batch), model.predict_proba(batch)),
    }
    times = (
        f"{name} {np.median(timeit.repeat(call, timer=time.process_time, number=1)):.2f} s"
        for name, call in calls.items()
    )
    return f"Monitor, a further {rows:,} rows: {', '.join(times)}"


def time_equation_16() -> str:
    """At the size of a PACS pair. No critic stops early, which is the slowest case."""
    import torch

    import shiftbound

    torch.set_num_threads(1)
    torch.manual_seed(0)
    source, target = map(shiftbound.Unlabelled, torch.randn(2, 500, 2048))
    draws = shiftbound.Stack.of(torch.nn.Linear(2048, 7)).reinitialised(100, 0)
    start = time.process_time()
    shiftbound.dependent_divergence(draws, source, target, shiftbound.Schedule(stop_error=0))
    return f"Eq. 16, 100 draws of a linear model, one core: {time.process_time() - start:.1f} s"


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # for the fresh processes
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_process:
        for size in ((2000, 2048), (10_000, 512), (100_000, 512)):
            print(fresh_process.submit(time_estimate, *size).result())
        print(fresh_process.submit(time_monitor).result())
        print(fresh_process.submit(time_equation_16).result())
