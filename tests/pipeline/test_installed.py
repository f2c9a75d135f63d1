"""The wheel, a git URL, a Snakemake module, conda, and a researcher's own code."""

import json
import os
import re
import runpy
import shutil
import site
import subprocess
import sys
import tomllib

import pytest
import torch
import yaml
from latex import compiled
from safetensors.torch import save_file
from studies import ROOT, run_here, snakemake, table, tables_of, tiny

from shiftbound._support.errors import InputError
from shiftbound.networks.dense import linear
from shiftbound.pipeline.workflow import prepare

OWN = {
    "study": "own",
    "seeds": [1, 2],
    "analyses": ["bounds", "dann", "estimates"],
    "models": ["mine.py:network"],
    "estimators": ["mine.py:as_on_the_source", "auto"],
    "training": {"epochs": 30, "learning_rate": 0.1},
    "gibbs": {"draws": 5},
    "bounds": {"repeats_are_chance": True},  # the features are two small counts
    "dann": {
        "objectives": ["dann", "examples/coral.py:coral"],
        "sweep": [{"prior_sd": 0.01, "dampings": [0.1]}],
        "training": {"epochs": 3},
    },
    "datasets": {
        "words": {
            "reader": {"function": "mine.py:read", "path": "rows.txt", "modality": "text"},
            "domains": ["old", "newer"],
            "pairs": [["old", "newer"]],
            "features": "mine.py:letters",
        }
    },
}


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


def install(folder, requirement, share_libraries):
    """A new environment. Sharing this one's libraries saves installing several GB again."""
    call(sys.executable, "-m", "venv", "venv", cwd=folder)
    options = ["--no-deps"] if share_libraries else ["--constraint", ROOT / "constraints.txt"]
    call(folder / "venv/bin/pip", "install", *options, requirement, cwd=folder)
    if share_libraries:
        (next(folder.glob("venv/lib/*/site-packages")) / "libraries.pth").write_text(
            site.getsitepackages()[0]
        )
    return folder / "venv/bin/shiftbound"


def install_wheel(folder):
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    return install(folder, next(folder.glob("*.whl")), True)


@pytest.mark.full
def test_the_tutorial_runs_as_written(tmp_path):
    page, work = (ROOT / "docs/tutorial.md").read_text(), tmp_path / "work"
    path = f"PATH={install_wheel(tmp_path).parent}:{os.environ['PATH']}"
    work.mkdir()
    for name, content in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', page, re.S):
        (work / name).write_text(content)
    (commands,) = re.findall(r"```sh\n(.*?)```", page, re.S)
    printed = call("env", "-u", "PYTHONPATH", path, "sh", "-ec", commands, cwd=work)
    assert "the best adaptation is InfoMax, weight=1" in printed

    results = work / "results/mine"
    named = re.findall(r"`((?:tables|figures)/[\w.]+)`", page)
    assert "figures/methods.pdf" in named and all((results / name).is_file() for name in named)
    methods = table({"results_dir": results.parent, "study": "mine"}, "methods")
    assert all(f"\n| {label} |" in page for label in methods.label)
    assert methods.set_index("label").difference["InfoMax, weight=1"] < -0.05
    (latex,) = re.findall(r"```latex\n(.*?)```", page, re.S)
    assert compiled(work, latex)


@pytest.mark.full
def test_the_wheel_runs_a_study_made_of_the_users_own_code(tmp_path):
    command, work = install_wheel(tmp_path), tmp_path / "work"
    call(command, "init", "work", cwd=tmp_path)
    assert (work / "profiles/slurm/config.yaml").exists()
    shutil.copy(ROOT / "tests/own/mine.py", work)
    (work / "rows.txt").write_text("120")
    (work / "config.yaml").write_text(yaml.safe_dump(OWN))
    assert "Wrote 0 files" in call(command, "init", cwd=work)
    assert f"Report: {work}" in call(command, "run", "--cores", "2", cwd=work)

    config = OWN | {"results_dir": work / "results"}
    assert set(table(config, "bounds").dropna(subset="certificate").method) == {
        "source_only",
        *OWN["dann"]["objectives"],
    }
    assert set(table(config, "leaderboard").method) == set(OWN["estimators"])
    latex = (work / "results/own/tables/methods.tex").read_text()
    assert [line.partition(" &")[0] for line in latex.splitlines() if r"\pm" in line] == [
        "no penalty",
        "source only",
        "DANN",
        "coral",
    ]
    provenance = json.loads((work / "results/own/provenance.json").read_text())
    assert {"mine.py", "coral.py", "shiftbound/training/engine.py"} < set(provenance["code"])
    assert provenance["seconds"]["gibbs"] > 0
    assert provenance["versions"]["torch"] == torch.__version__.partition("+")[0]

    example = work / "examples/coral.py"
    example.write_text(example.read_text().replace("= 10.0", "= 20.0"))
    plan = call(command, "run", "-n", cwd=work)
    assert "2 dann_posterior" in plan
    assert "because the code in coral.py changed" in plan
    assert "classifier" not in plan


@pytest.mark.full
def test_a_git_url_in_a_fresh_environment(tmp_path):
    command = install(tmp_path, f"git+{ROOT.as_uri()}", False)
    call(command, "init", cwd=tmp_path)
    assert "To do:" in call(command, "run", "-n", cwd=tmp_path)
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(tiny("results")))
    assert "Report: " in call(command, "run", "--configfile", "tiny.yaml", cwd=tmp_path)


@pytest.mark.full
def test_the_workflow_as_a_module(tmp_path):
    config = tiny(tmp_path / "results", analyses=["divergences"])
    run_here(config)
    (tmp_path / "Snakefile").write_text(
        f"module shift:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: {config}\n\n"
        "use rule * from shift as shift_*\n"
    )
    call(sys.executable, "-m", "snakemake", "--cores", "2", "shift_publish", cwd=tmp_path)
    assert len(table(config, "divergences")) == 5


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_conda_environments(tmp_path):
    config = tiny(tmp_path / "results")
    prefix = os.environ.get("SNAKEMAKE_CONDA_PREFIX", tmp_path / "envs")
    done = snakemake(config, tmp_path, "--sdm", "conda", "--conda-prefix", prefix, "--verbose")
    assert "Activating conda" in done.stderr
    assert "bounds.csv" in tables_of(config)


def test_the_workflow_is_free_of_lint(tmp_path):
    assert "Congratulations" in snakemake(tiny(tmp_path), tmp_path, "--lint").stderr


def test_coral_is_the_distance_between_covariances():
    source, target = torch.randn(2, 30, 4, generator=torch.Generator().manual_seed(0))
    first, second = (side.T.cov(correction=0) for side in (source, 2 * target))
    expected = 10 * (first - second).square().sum() / first.trace() ** 2
    torch.testing.assert_close(
        runpy.run_path(ROOT / "examples/coral.py")["coral"](source, 2 * target), expected
    )


def test_a_checkpoint_is_certified_only_if_it_never_saw_the_target(tmp_path):
    state = {
        name: torch.zeros_like(value) for name, value in linear((784,), 10).state_dict().items()
    }
    state["predictor.0.bias"][3] = 100
    save_file(state, tmp_path / "model.safetensors")
    checkpoint = {"file": tmp_path / "model.safetensors"}
    config = tiny(tmp_path, {"checkpoint": checkpoint}, analyses=["bounds"])
    assert "classifier" not in run_here(config, report=True)
    assert table(config, "bounds")[["certificate", "direct_certificate"]].isna().all(axis=None)
    assert table(config, "models").source_error.item() > 0.7
    checkpoint["may_have_seen_target"] = False
    run_here(config, report=True)
    assert table(config, "bounds").certificate.notna().all()
    with pytest.raises(InputError, match="is not a state_dict of this model"):
        run_here(config | {"models": ["mlp"]})
    with pytest.raises(InputError, match="one model of one source"):
        prepare(config | {"models": ["mlp", "linear"]})


def test_requirements_are_lower_bounds_only():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert [
        line for line in project["dependencies"] if not re.fullmatch(r"[\w-]+>=[\d.]+", line)
    ] == []
