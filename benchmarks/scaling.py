"""Time the workflow and the command on a usual input and on ten times as much.

It fails if time grows faster than the input, if a job's memory exceeds what it declared, if
encoding more images takes much more memory, or if `--help` is slow.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from shiftbound.pipeline.execution.specs import JobSpec

COMMAND = str(Path(sys.executable).with_name("shiftbound"))
FACTOR, ROWS, WIDTH, IMAGES = 10, 2000, 512, 200
SCHEDULE = {"epochs": 5, "stop_error": 0}


def seconds(folder: Path, *arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([COMMAND, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def sample(rows: int, width: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    generator = np.random.default_rng(seed)
    labels = generator.integers(5, size=rows)
    inputs = generator.standard_normal((rows, width), np.float32) + 0.1 * seed
    inputs[np.arange(rows), labels] += 3
    return inputs, labels


def write_inputs(folder: Path, factor: int) -> None:
    for seed, name in enumerate(("source", "target")):
        inputs, labels = sample(factor * ROWS, WIDTH, seed)
        np.savez(folder / name, X=inputs, y=labels)
        table = pd.DataFrame(inputs[:, :50]).add_prefix("x")
        table.assign(label=labels, prediction=inputs[:, :5].argmax(1)).to_csv(
            folder / f"{name}.csv", index=False
        )
        generator = np.random.default_rng(seed)
        for index in range(factor * IMAGES):
            (place := folder / name / f"class{index % 2}").mkdir(parents=True, exist_ok=True)
            colours = generator.integers(200, size=(8, 8, 3), dtype=np.uint8) + 55 * (index % 2)
            Image.fromarray(colours).resize((224, 224)).save(place / f"{index}.jpg")
    common = {"pairs": [["source", "target"]], "training": SCHEDULE, "gibbs": {"draws": 20}}
    rows = {"files": {name: f"{name}.npz" for name in ("source", "target")}}
    rows |= {"analyses": ["bounds", "divergences", "estimates", "proxy_risk"]}
    rows |= {"divergence": {"monte_carlo_draws": 5}, "estimators": ["auto"]}
    rows |= {"proxy": {"training": {"epochs": 2}, "search": {"training": {"epochs": 1}}}}
    images = {"files": {name: name for name in ("source", "target")}, "image_size": 64}
    images |= {"models": ["linear"], "analyses": ["divergences"]}
    for name, dataset in (("rows", rows), ("images", images)):
        config = {"study": name, "results_dir": name, "datasets": {name: common | dataset}}
        (folder / f"{name}.json").write_text(json.dumps(config))


def memory(cache: Path) -> pd.DataFrame:
    """Each job's declared and measured megabytes."""
    return pd.DataFrame(
        {
            "stage": job.parent.name,
            "declared": JobSpec.read(job).resources.mem_mb,
            "peak": int(re.findall(r"peaked at (\d+) MB", log.read_text())[0]),
        }
        for job in cache.glob("jobs/*/*.json")
        if (log := cache / "logs" / job.parent.name / f"{job.stem}.log").exists()
    )


def measure(factor: int) -> tuple[dict[str, float], pd.DataFrame]:
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch), factor)
        times = {
            "workflow, rows": seconds(folder, "run", "--configfile", "rows.json"),
            "workflow, images": seconds(folder, "run", "--configfile", "images.json"),
            "command": seconds(folder, "estimate", "source.csv", "target.csv"),
        }
        jobs = {name: memory(folder / name / "cache") for name in ("rows", "images")}
        return times, pd.concat(jobs, names=["study", "job"]).reset_index()


def main() -> None:
    (usual, small), (larger, large) = measure(1), measure(FACTOR)
    times = pd.DataFrame({"usual": usual, "ten times": larger})
    jobs = pd.concat({"usual": small, "ten times": large}, names=["size", "row"]).reset_index()
    jobs["share"] = jobs["peak"] / jobs["declared"]
    help_seconds = min(seconds(Path(), "--help") for _ in range(5))
    print(times.round(1), f"--help: {help_seconds:.2f} s", sep="\n")
    print(jobs.groupby(["size", "stage"])[["peak", "share"]].max().round(2).unstack("size"))
    before, after = (
        frame.query("study == 'images' and stage == 'features'")["peak"].max()
        for frame in (small, large)
    )
    print(f"Encoding images peaks at {before} MB, and at {after} MB for ten times as many.")
    checks = {
        "time grows faster than the input": (times["ten times"] > FACTOR * times["usual"]).any(),
        "a job used more memory than it declared": (jobs["share"] > 1).any(),
        "encoding does not stream": after > 1.25 * before,
        "--help is slow": help_seconds > 0.5,
    }
    sys.exit("; ".join(problem for problem, found in checks.items() if found) or 0)


if __name__ == "__main__":
    main()
