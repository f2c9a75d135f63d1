"""Time and peak memory at the stated limits of the input, and at a tenth of each.

Every case runs in a fresh process on one core. It fails if one needs more than 4 GB.
"""

import contextlib
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

import shiftbound
from shiftbound.cli import app
from shiftbound.pipeline.execution.process import peak_megabytes

LIMIT_MEGABYTES = 4000
GENERATOR = np.random.default_rng(0)


def text_table(rows: int) -> Callable[[], object]:
    """Two CSV files with a number, a category and a text, through the command."""
    folder, words = tempfile.TemporaryDirectory(), np.array([f"w{n}" for n in range(3000)], object)
    for name, shift in (("source", 0), ("target", 0.5)):
        labels = GENERATOR.integers(2, size=rows)
        amount = (2 * labels - 1 + GENERATOR.normal(size=rows) + shift).round(2)
        columns = {
            "amount": amount,
            "region": GENERATOR.choice([*"nsew"], rows),
            "comment": GENERATOR.choice(words, rows) + " " + GENERATOR.choice(words, rows),
            "prediction": (amount > 0).astype(int),
            "label": labels,
        }
        pd.DataFrame(columns).to_csv(Path(folder.name, f"{name}.csv"), index=False)

    def run() -> None:
        source, target, out = (f"{folder.name}/{n}" for n in ("source.csv", "target.csv", "out"))
        with contextlib.redirect_stdout(None):
            app(["estimate", source, target, "--out", out], standalone_mode=False)

    return run


def sparse_rows(rows: int, width: int = 100_000, filled: int = 20) -> Callable[[], object]:
    def side() -> tuple[shiftbound.Predictions, np.ndarray]:
        labels = GENERATOR.integers(2, size=rows)
        columns = GENERATOR.integers(2, width, (rows, filled))
        columns[:, 0] = labels ^ (GENERATOR.random(rows) < 0.1)
        parts = np.ones(rows * filled, np.float32), columns.ravel(), np.arange(rows + 1) * filled
        features = sparse.csr_array(parts, (rows, width))
        return shiftbound.Predictions(decisions=columns[:, 0], features=features), labels

    (source, labels), (target, _) = side(), side()
    return lambda: shiftbound.estimate_from_predictions(source, labels, target)


def many_classes(rows: int, classes: int = 2000) -> Callable[[], object]:
    """The model gives probabilities, which on 100,000 rows are 0.8 GB a side."""
    from sklearn.linear_model import LogisticRegression

    model, centres = LogisticRegression(), GENERATOR.normal(size=(classes, 32))
    model.classes_, model.coef_, model.intercept_ = (
        np.arange(classes),
        centres,
        -(centres**2).sum(1) / 2,
    )
    labels = GENERATOR.integers(classes, size=(2, rows))
    source, target = centres[labels] + GENERATOR.normal(size=(2, rows, 32))
    return lambda: shiftbound.estimate(model, source, labels[0], 1.1 * target)


def measure(case: Callable[[int], Callable[[], object]], rows: int) -> tuple[float, float]:
    with threadpool_limits(1):
        run, start = case(rows), time.process_time()
        run()
    return time.process_time() - start, peak_megabytes()


if __name__ == "__main__":
    peaks = []
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_process:
        for case, limit in ((text_table, 10**6), (sparse_rows, 10**5), (many_classes, 10**5)):
            for rows in (limit // 10, limit):
                seconds, peak = fresh_process.submit(measure, case, rows).result()
                print(
                    f"{case.__name__}, {rows:,} rows a side: {seconds:.0f} s, {peak:,.0f} MB",
                    flush=True,
                )
                peaks.append(peak)
    sys.exit(max(peaks) > LIMIT_MEGABYTES)
