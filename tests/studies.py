"""Ways to run small studies."""

import os
import subprocess
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import yaml

from shiftbound.pipeline.execution.process import run_described
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.workflow import prepare

ROOT = Path(__file__).parents[1]
RELEASE_INTERFACE = yaml.safe_load(
    (ROOT / "tests/pipeline/release_study/interface.yaml").read_text()
)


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


def run_here(config, report=False, figures=True):
    """Run a study's jobs in this process, and count what they stored."""
    before = stored(config["results_dir"])
    with nullcontext() if figures else patch.object(Outputs, "figure"):  # they are slow to draw
        study = prepare(config)
    study.begin()
    study.jobs_for(study.tasks)
    for job in study.packer.jobs.values():
        if not job.stored and (report or job.tasks[0].stage != "report"):
            run_described(study.marker(job).with_suffix(".json"))
    if report:
        study.publish()
    return written_since(before, config["results_dir"])


def planned_jobs(config):
    study = prepare(config)
    study.jobs_for(study.tasks)
    return list(study.packer.jobs.values())


def start_snakemake(config, folder, *arguments, root=ROOT):
    """The real workflow, in its own process group, with `folder` as its working folder."""
    file = Path(folder, "study.yaml")
    file.write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", "--cores", "2", "--snakefile", root / "Snakefile"]
    command += ["--workflow-profile", root / "profiles/default", "--configfile", file, *arguments]
    environment = os.environ | {"PYTHONPATH": str(root / "src")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **pipes)


def snakemake(config, folder, *arguments, root=ROOT, check=True):
    with start_snakemake(config, folder, *arguments, root=root) as process:
        out, err = process.communicate()
    assert not check or process.returncode == 0, err[-4000:]
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def tables_of(config):
    files = Path(config["results_dir"], config["study"], "tables").iterdir()
    return {file.name: file.read_text() for file in files}


def table(config, name):
    return pd.read_csv(Path(config["results_dir"], config["study"], "tables", f"{name}.csv"))


def smallest(folder, **changes):
    """One source model and its divergences."""
    usual = {"analyses": ["divergences"], "divergence": {"held_out": False}, "precision": "float32"}
    return tiny(folder, **usual | changes)
