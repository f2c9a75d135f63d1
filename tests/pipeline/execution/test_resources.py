"""Other people's machines: their GPUs, their time limits and their terminals."""

import logging
import os
import re
import tomllib

import pytest
import yaml
from studies import ROOT, planned_jobs, run_here, smallest

from shiftbound._support import hardware
from shiftbound._support.errors import InputError
from shiftbound.pipeline.execution import tracking
from shiftbound.pipeline.execution.resources import choose_device
from shiftbound.settings.validation import parse_config

STAND_IN = """
import types, warnings
__version__ = "2.14"
def is_available():
    if not CARDS:
        warnings.warn("The NVIDIA driver on your system is too old (found version 12020).")
    return bool(CARDS)
class ones:
    def __init__(self, size, device):
        if CARDS[int(device[-1])] < (7, 5):
            raise RuntimeError("CUDA error: no kernel image is available")
    __add__ = sum = item = lambda self, *_: self
cuda = types.SimpleNamespace(
    is_available=is_available, device_count=CARDS.__len__, get_device_capability=CARDS.__getitem__
)
"""


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """One on which nvidia-smi lists a card, with a stand-in for torch that sees `cards`."""

    def with_cards(cards):
        (tmp_path / "nvidia-smi").touch(0o755)
        (tmp_path / "torch.py").write_text(f"CARDS = {cards}{STAND_IN}")
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        hardware.gpus.cache_clear()

    yield with_cards
    hardware.gpus.cache_clear()


@pytest.mark.parametrize(
    ("cards", "cause"), [([], "driver .* too old"), ([(6, 1)], "no kernel image")]
)
def test_a_card_that_torch_cannot_use_means_the_cpu_and_a_message(machine, caplog, cards, cause):
    machine(cards)
    assert choose_device(parse_config(smallest("", device="auto"))) == "cpu"
    assert re.search(f"Running on the CPU.*{cause}", caplog.text)
    with pytest.raises(InputError, match=cause):
        choose_device(parse_config(smallest("", device="cuda")))


def test_jobs_go_only_to_the_cards_that_work(machine, tmp_path):
    machine([(6, 1), (8, 6)])
    os.environ["CUDA_VISIBLE_DEVICES"] = "2,5"
    try:
        jobs = planned_jobs(smallest(tmp_path, device="auto"))
    finally:
        del os.environ["CUDA_VISIBLE_DEVICES"]
    assert {tuple(j.spec.resources.usable_gpus) for j in jobs if j.spec.resources.gpu} == {("5",)}


def test_estimators_and_pixel_scaling_ask_for_no_gpu(tmp_path, small_resnet):
    config = smallest(
        tmp_path, device="auto", cluster={"gpu_partition": "cards"}, analyses=["estimates"]
    )
    config["datasets"]["encoded"] = config["datasets"]["digits"] | {
        "features": "resnet50",
        "weights": str(small_resnet),
    }
    on_gpus = {
        (task.kind, task.about.dataset)
        for job in planned_jobs(config)
        for task in job.tasks
        if job.spec.resources.gpu and task.stage != "train"
    }
    assert on_gpus == {("features", "encoded")}


@pytest.mark.parametrize(("cluster", "limit"), [({}, 240), ({"max_runtime": 120}, 120)])
def test_jobs_are_packed_to_the_time_limit_which_no_retry_exceeds(tmp_path, cluster, limit):
    long = {"models": ["cnn"], "training": {"epochs": 10_000}, "seeds": [*range(40)]}
    config = smallest(tmp_path, cluster=cluster, **long)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("shiftbound.pipeline.execution.packing._MANY_JOBS", 1)
        patch.setattr("shiftbound.pipeline.execution.packing._JOBS_PER_CORE", 0.1)
        jobs = [job for job in planned_jobs(config) if job.tasks[0].stage == "divergence"]
    assert max(job.spec.resources.runtime_of(3) for job in jobs) == limit
    assert max(job.seconds for job in jobs if len(job.tasks) > 1) <= 60 * limit / 3


def test_a_runtime_that_was_asked_for_is_cut_only_by_a_limit_that_was_too(tmp_path):
    config = smallest(tmp_path, resources={"data": {"runtime": 600}})
    for cluster, minutes in (({}, 600), ({"max_runtime": 120}, 120)):
        asked = planned_jobs(config | {"cluster": cluster})[0].spec.resources
        assert [asked.runtime_of(attempt) for attempt in (1, 3)] == [minutes, minutes]


def test_a_long_job_says_how_far_it_is(finished, caplog, monkeypatch):
    monkeypatch.setattr(tracking, "REPORT_SECONDS", 0)
    shares = []
    monkeypatch.setattr(tracking, "write_atomically", lambda file, text: shares.append(float(text)))
    with caplog.at_level(logging.INFO, "shiftbound"):
        run_here(
            finished | {"divergence": {"held_out": False, "dependent_training": {"epochs": 2}}}
        )
    assert re.search(r"Task 1 of 1, dependent/\w+: epoch 1 of 2, loss \d", caplog.text)
    assert shares[:3] == [0, 0.5, 1]


def test_the_conda_environment_has_pips_bounds_and_pips_torch():
    wanted = yaml.safe_load((ROOT / "envs" / "shiftbound.yaml").read_text())["dependencies"]
    python, *from_conda, _, from_pip = wanted
    assert python == f"python={(ROOT / '.python-version').read_text().strip()}"
    assert from_pip["pip"][0].startswith("torch>=")
    as_pip = {line.replace("-base", "").replace("_", "-") for line in from_conda + from_pip["pip"]}
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    only_for_planning = {re.match(r"[\w-]+", line)[0] for line in set(required) ^ as_pip}
    assert only_for_planning == {
        "snakemake",
        "snakemake-executor-plugin-slurm",
        "typer",
        "rich",
    } | {*("mlxtend", "pooch", "requests", "tqdm", "pyyaml")}
