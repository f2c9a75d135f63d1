import errno
import os
import random
import signal
import subprocess
import sys
import time
from base64 import urlsafe_b64encode
from pathlib import Path

import pytest
import yaml
from studies import (
    planned_jobs,
    run_here,
    smallest,
    snakemake,
    start_snakemake,
    stored,
    tables_of,
    tiny,
    written_since,
)
from typer.testing import CliRunner

from shiftbound._support import hardware
from shiftbound._support.errors import InputError
from shiftbound.cli import app
from shiftbound.pipeline.cache.cleaning import lock
from shiftbound.pipeline.execution import gpu_slots
from shiftbound.pipeline.execution.specs import job_file
from shiftbound.pipeline.workflow import prepare


@pytest.mark.full
@pytest.mark.parametrize("kills", [3, 20])
def test_a_killed_run_resumes_to_the_same_tables_whatever_the_cores(tmp_path, kills):
    config, generator = (
        tiny(tmp_path / "killed", analyses=["divergences"], seeds=[*range(kills // 4 + 1)]),
        random.Random(0),
    )
    for _ in range(kills):
        before = stored(config["results_dir"])
        with start_snakemake(config, tmp_path) as run:
            try:
                run.communicate(timeout=generator.uniform(1, 7))
            except subprocess.TimeoutExpired:
                os.killpg(run.pid, signal.SIGKILL)
        assert run.returncode in (0, -signal.SIGKILL)
        assert before.items() <= stored(config["results_dir"]).items()
    snakemake(config, tmp_path)
    clean = config | {"results_dir": str(tmp_path / "clean")}
    snakemake(clean, tmp_path, "--cores", "1")
    assert tables_of(config) == tables_of(clean)


def test_a_job_killed_after_its_last_result_is_not_run_again(tmp_path):
    config, flags = smallest(tmp_path / "results"), tmp_path / ".snakemake/incomplete"
    flags.mkdir(parents=True)
    for job in planned_jobs(config):  # as Snakemake flags a job that it starts
        marker = job_file(tmp_path / "results/cache", job.key, ".done")
        (flags / urlsafe_b64encode(bytes(marker)).decode()).write_text('{"external_jobid": null}')
    run_here(config, report=True)
    before = stored(config["results_dir"])
    snakemake(config, tmp_path)
    assert written_since(before, config["results_dir"]) == {}


def test_a_second_run_at_once_is_refused_and_a_failed_job_spares_the_rest(tmp_path):
    (tmp_path / "mine.py").write_text("def broken(shape, classes):\n    return None\n")
    config = tiny(
        tmp_path / "results", analyses=["divergences"], models=["linear", "mine.py:broken"]
    )
    with lock(tmp_path / "results/cache", "tiny"):
        refused = snakemake(config, tmp_path, check=False)
    assert refused.returncode == 1
    assert "is running in another process" in refused.stderr
    assert not stored(tmp_path / "results")

    failed = snakemake(config, tmp_path, check=False)
    assert failed.returncode == 1
    assert "mine.py:broken must return a torch module" in failed.stderr
    assert run_here(config | {"models": ["linear"]}) == {"largest": 1}  # a maximum, and no fit
    assert not (tmp_path / "results/tiny/report.html").exists()


def test_a_full_disk_is_named_and_leaves_no_half_result(tmp_path, monkeypatch):
    write = Path.write_bytes

    def fill_up(path, content):
        if path.parent.name == "posterior" and len(content) > 5000:
            write(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(InputError, match="No space left on device"):
            run_here(tiny(tmp_path))
    assert not [*tmp_path.rglob("*.partial"), *tmp_path.glob("cache/posterior/*.safetensors")]
    assert "classifier" not in run_here(tiny(tmp_path))


def test_a_data_dir_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    def refuse(**_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("tempfile.TemporaryDirectory", refuse)
    with pytest.raises(InputError, match=r"cannot write to .* \(Read-only file system\)"):
        prepare({"data_dir": tmp_path, "results_dir": tmp_path / "out", "datasets": {"amazon": {}}})


def test_cuda_is_refused_where_there_is_none_unless_jobs_go_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setattr(hardware, "gpus", hardware.Gpus)
    monkeypatch.setattr("shutil.which", lambda name: None)
    with pytest.raises(InputError, match="device: cuda was asked for"):
        prepare(tiny(tmp_path, device="cuda"))
    monkeypatch.setattr("shutil.which", lambda name: f"/bin/{name}")
    jobs = planned_jobs(tiny(tmp_path, device="cuda", cluster={"account": "lab"}))
    on_gpus = {job.tasks[0].stage for job in jobs if job.spec.resources.gpu}
    assert on_gpus == {"train", "gibbs", "divergence"}
    assert {job.spec.resources.account for job in jobs} == {"lab"}


def test_local_jobs_spread_over_the_gpus_and_then_wait(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    code = (
        f"import os, {gpu_slots.__name__} as slots\n"
        "with slots.gpu_slot(2, ['3', '5']):\n"
        "    print(os.environ['CUDA_VISIBLE_DEVICES'], flush=True); input()"
    )

    def start():
        return subprocess.Popen(
            [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    jobs, given = [], []
    for _ in range(4):
        jobs.append(start())
        given.append(jobs[-1].stdout.readline().strip())
    jobs.append(start())
    time.sleep(1)
    jobs[1].kill()
    given.append(jobs[-1].stdout.readline().strip())
    for job in jobs:
        job.communicate("\n")
    assert given == ["3", "5", "3", "5", "5"]


def test_clean_removes_what_no_config_uses_and_nothing_else(tmp_path):
    configs = [tiny(tmp_path, seeds=[seed]) for seed in (1, 2, 3)]
    counts = [run_here(config) for config in configs]
    files = [tmp_path / f"{index}.yaml" for index in range(2)]
    for file, config in zip(files, configs, strict=False):
        file.write_text(yaml.safe_dump(config))
    mine = [tmp_path / "cache/classifier/notes.json", tmp_path / "cache/mine.safetensors"]
    for file in mine:
        file.write_text("mine")

    def clean(*options):
        return CliRunner().invoke(app, ["clean", *map(str, files), *options])

    before = stored(tmp_path)
    with lock(tmp_path / "cache", "tiny"):
        assert clean().exit_code == 2
    assert "Would remove" in clean("-n").stdout
    assert stored(tmp_path) == before
    assert "Removed" in clean().stdout
    assert all(file.exists() for file in mine)
    assert not written_since(before, tmp_path)
    assert [run_here(config) for config in configs] == [{}, {}, counts[2]]
