"""A real SLURM. `make test-slurm` starts it."""

import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from studies import ROOT, run_here, snakemake, tables_of, tiny

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif("SHIFTBOUND_TEST_CLUSTER" not in os.environ, reason="no test cluster"),
]
ON_SLURM = [
    "--profile",
    ROOT / "profiles/slurm",
    "--slurm-status-command",
    "squeue",
    "--slurm-no-account",
]
ON_SLURM += [
    "--slurm-init-seconds-before-status-checks",
    "2",
    "--seconds-between-status-checks",
    "2",
]


def slurm(*command):
    return subprocess.run(command, text=True, capture_output=True, check=True).stdout


def submitted(folder):
    """What SLURM itself knows of each job that ran in `folder`."""
    jobs = [
        dict(re.findall(r"(\w+)=(\S*)", line))
        for line in slurm("scontrol", "-o", "show", "job").splitlines()
    ]
    mine = [job for job in jobs if job.get("WorkDir") == str(folder)]
    return [job | {"rule": re.match("rule_([a-z]+)", job["Comment"])[1]} for job in mine]


def wait_for(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.2)
    raise TimeoutError


def test_a_study_survives_a_cancelled_job_and_an_edited_config(tmp_path):
    config = tiny(tmp_path / "cluster", analyses=["divergences"], cluster={"partition": "cpus"})
    slurm("scontrol", "update", "partition=cpus", "state=down")  # jobs are accepted, and wait
    with ThreadPoolExecutor() as pool:
        run = pool.submit(snakemake, config, tmp_path, *ON_SLURM)
        (first,) = wait_for(lambda: submitted(tmp_path))
        (tmp_path / "study.yaml").write_text("datasets: {pacs: {}}\ntraining: {epochs: 1}")
        slurm("scancel", first["JobId"])
        slurm("scontrol", "update", "partition=cpus", "state=up")
        run.result()
    jobs = submitted(tmp_path)
    (second,) = [job for job in jobs if job["rule"] == "data" and job["JobId"] != first["JobId"]]
    assert int(second["MinMemoryNode"][:-1]) == 2 * int(first["MinMemoryNode"][:-1])
    assert (first["TimeLimit"], second["TimeLimit"]) == ("00:11:00", "00:22:00")
    assert {(job["Partition"], job.get("TresPerJob")) for job in jobs} == {("cpus", None)}

    local = config | {"results_dir": str(tmp_path / "local")}
    run_here(local, report=True)
    assert tables_of(config) == tables_of(local)


def test_only_gpu_rules_ask_for_gpus_and_a_node_without_one_says_so(tmp_path):
    cluster = {"partition": "cpus", "gpu_partition": "gpus"}
    config = tiny(tmp_path / "results", analyses=["divergences"], cluster=cluster, device="auto")
    done = snakemake(config, tmp_path, *ON_SLURM, "--retries", "0", check=False)
    asked = {job["rule"]: (job["Partition"], job.get("TresPerJob")) for job in submitted(tmp_path)}
    assert asked == dict.fromkeys(["data", "features", "report"], ("cpus", None)) | dict.fromkeys(
        ["train"], ("gpus", "gres:gpu:1")
    )
    assert "planned for CUDA, but sees no GPU" in done.stderr
