"""Time each case on both sides, check that they agree, and write results.json.

Each side runs in a new process. NumPy and torch are imported late, once it is set up like a job.
"""

import argparse
import importlib
import json
import os
import resource
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from speed.cases import CASES, GPU_CASES, Place, config_of

from shiftbound._support.hardware import resolve_precision
from shiftbound.pipeline.execution.process import configure_process, peak_megabytes

_FOLDER = Path(__file__).parent
_RESULTS = {"cpu": "results.json", "cuda": "results_gpu.json"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--data-dir", default="data")
    parser.add_argument("--results-dir", default="results", help="where features are cached")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--out", type=Path, help="by default, the device's file in this folder")
    parser.add_argument("--shares", action="store_true", help="only add product shares to --out")
    options = parser.parse_args()
    known = GPU_CASES if options.device == "cuda" else tuple(CASES)
    options.cases = options.cases or known
    if not set(options.cases) <= set(known):
        parser.error(f"the cases on this device are {', '.join(known)}")
    options.out = options.out or _FOLDER / _RESULTS[options.device]
    os.environ.update(TRANSFORMERS_VERBOSITY="error", HF_HUB_DISABLE_PROGRESS_BARS="1")
    folders = [str(Path(name).resolve()) for name in (options.data_dir, options.results_dir)]
    place = Place(*folders, options.device)
    if options.shares:
        rows = [_with_share(row, place) for row in json.loads(options.out.read_text())]
    else:
        with ProcessPoolExecutor(2) as pool:
            [*pool.map(partial(_prepare, options.cases, place), (0, 1))]
        rows = []
        for name in options.cases:  # written as they come, since a whole run is long
            rows.append(_measure(name, place))
            options.out.write_text(json.dumps(rows, indent=1) + "\n")
    options.out.write_text(json.dumps(rows, indent=1) + "\n")
    if problems := [f"{row['case']}: {text}" for row in rows for text in row["disagreements"]]:
        sys.exit("\n".join(["The two sides disagree.", *problems]))


def _measure(name: str, place: Place) -> dict[str, Any]:
    from speed.agreement import disagreements

    baseline_s, distinct_s, expected = _alone(_baseline, name, place)
    ours_s, values, peak = float32_s, in_float32, _ = _alone(_ours, name, "auto", place)
    if resolve_precision("auto", place.device) != "float32":
        float32_s, in_float32, _ = _alone(_ours, name, "float32", place)
    print(
        f"{name}: {ours_s:.1f} s against {baseline_s:.1f} s, {baseline_s / ours_s:.1f}x (aim "
        f"{CASES[name].aim}x); per fit {distinct_s / ours_s:.1f}x; in float32 "
        f"{baseline_s / float32_s:.1f}x; {peak:.0f} MB",
        flush=True,
    )
    times = {"ours_s": ours_s, "baseline_s": baseline_s, "ours_float32_s": float32_s}
    times |= {"baseline_without_repeats_s": distinct_s}
    return (
        {"case": name}
        | {key: round(seconds, 2) for key, seconds in times.items()}
        | {"peak_mb": round(peak)}
        | {"disagreements": disagreements(values, expected) + disagreements(in_float32, expected)}
    )


def _with_share(row: dict[str, Any], place: Place) -> dict[str, Any]:
    """Counting slows a run down, so it is a run of its own."""
    least = _alone(_least_seconds, row["case"], place)
    share = round(least / (row["ours_s"] * CASES[row["case"]].cores), 2)
    print(f"{row['case']}: {share:.0%} of the matrix-product rate", flush=True)
    return row | {"product_share": share}


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_process:
        return fresh_process.submit(function, *arguments).result()


def _prepare(names: list[str], place: Place, half: int) -> None:
    """Read and encode one half of the domains."""
    configure_process()
    from speed import ours

    plans = [ours.Plan(CASES[name], config_of(CASES[name], "auto", place)) for name in names]
    given = {task.address: task for plan in plans for task in plan.given()}
    for stage in ("data", "features"):
        plans[0].run([task for task in given.values() if task.stage == stage][half::2])


def _baseline(name: str, place: Place) -> Any:
    configure_process()  # the same allocator as ours
    from speed.theirs import time_baseline

    _warm_up(name, place.device)
    return time_baseline(name, CASES[name], config_of(CASES[name], "auto", place))


def _ours(name: str, precision: str, place: Place, *observer: Any) -> Any:
    """In a new cache that holds only the data and the features that the case is given."""
    configure_process()
    from speed import ours

    from shiftbound.pipeline.execution.torch_settings import configure_torch

    configure_torch(place.device)
    case = CASES[name]
    prepared = ours.Plan(case, config_of(case, precision, place))
    with tempfile.TemporaryDirectory() as scratch:
        for task in prepared.given():
            if task.stage in ("data", "features"):
                copy = Path(scratch, "cache", task.address).with_suffix(".safetensors")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(prepared.store.path(task.address), copy)
        config = config_of(case, precision, place._replace(results_dir=scratch))
        if name == "study" and not observer:
            measured = ours.time_workflow(case, config)
        else:
            _warm_up(name, place.device)
            measured = ours.time_tasks(case, config, *observer)
    return *measured, max(peak_megabytes(), peak_megabytes(resource.RUSAGE_CHILDREN))


def _least_seconds(name: str, place: Place) -> float:
    configure_process()
    from speed.products import ProductCounter

    _ours(name, "auto", place, counter := ProductCounter())
    return counter.least_seconds()


def _warm_up(name: str, device: str) -> None:
    """Before either side's clock starts. An optimiser imports the compiler when it is made."""
    import torch

    importlib.import_module("torch._dynamo")
    image = torch.ones(1, 1, 8, 8, device=device)  # a GPU loads its libraries on first use
    torch.conv2d(image @ image, image).item()
    if not CASES[name].quantities:
        transformers = importlib.import_module("transformers")
        for model in ("AutoModel", "AutoImageProcessor", "AutoTokenizer", "BertModel"):
            getattr(transformers, model)


if __name__ == "__main__":
    main()
