"""Ways to run small studies."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import yaml

from shiftbound.study import jobs
from shiftbound.study.publish import publish
from shiftbound.study.worker import Worker
from shiftbound.workflow import prepare

ROOT = Path(__file__).parents[1]


def tiny(folder, dataset=None, **changes):
    digits = {
        "benchmark": "packaged_digits",
        "max_rows": 60,
        "pairs": [["sklearn", "sklearn_noisy"]],
    }
    return {
        "study": "tiny",
        "results_dir": str(folder),
        "device": "cpu",
        "models": ["linear"],
        "training": {"epochs": 4},
        "gibbs": {"draws": 6},
        "divergence": {"monte_carlo_draws": 2},
        "datasets": {"digits": digits | (dataset or {})},
    } | changes


def stored(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).glob("cache/*/*.safetensors")}


def written_since(before, folder):
    """How many results of each kind were stored, or stored again."""
    return Counter(path.parent.name for path, _ in stored(folder).items() - before.items())


def run_here(config, report=False):
    """Run a study's jobs in this process, and count what they stored."""
    before, study = stored(config["results_dir"]), prepare(config)
    stages = ["data", "features", "train", "gibbs", "divergence", "proxy", "bounds"]
    for stage in stages + ["report"] * report:
        for job in (job for job in study.jobs if job.stage == stage):
            Worker(study.store, jobs.read_job(str(study.store.root), stage, job.name)).run()
    if report:
        publish(study.store, study.report, study.folder)
    return written_since(before, config["results_dir"])


def snakemake(config, folder, *arguments, root=ROOT, check=True):
    """Run the real workflow, with `folder` as its working folder."""
    file = Path(folder, "study.yaml")
    file.write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", "--cores", "2", "--snakefile", root / "Snakefile"]
    command += ["--workflow-profile", root / "profiles/default", "--configfile", file, *arguments]
    environment = os.environ | {"PYTHONPATH": str(root / "src")}
    done = subprocess.run(command, cwd=folder, env=environment, text=True, capture_output=True)
    assert not check or done.returncode == 0, done.stderr[-4000:]
    return done


def table(config, name):
    return pd.read_csv(Path(config["results_dir"], config["study"], "tables", f"{name}.csv"))
