import subprocess
import sys
import threading

import torch
from studies import run_here, smallest, tiny
from synthetic import blobs, stack_of

from shiftbound._support.read_ahead import THREADS, mapped_ahead
from shiftbound.networks.dense import linear
from shiftbound.networks.stack import Stack
from shiftbound.pipeline.execution import worker
from shiftbound.pipeline.workflow import prepare
from shiftbound.training.supervised import train_classifier


def checksums(config):
    study = prepare(config)
    fits = [task.address for task in study.tasks if task.is_fit]
    return {address: study.store.load(address, False).header.checksum for address in fits}


def test_a_later_seed_gets_the_results_that_it_would_in_one_stack(tmp_path, monkeypatch):
    sizes, run_together = [], worker.run_together
    monkeypatch.setattr(worker, "run_together", lambda c: sizes.append(len(c)) or run_together(c))
    at_once, in_turn = (smallest(tmp_path / name, seeds=[1, 2]) for name in ("once", "turn"))
    run_here(at_once, figures=False)
    assert sizes == [2] * 4, "the source models, both divergences and that on scores"
    for seeds in ([2], [1, 2]):
        assert run_here(in_turn | {"seeds": seeds}, figures=False)["classifier"] == 1
    assert checksums(in_turn) == checksums(at_once)


def packed(config, cores):
    study = prepare(config, dry_run=True, cores=cores)
    study.jobs_for(study.tasks)
    return study.packer


def test_more_cores_get_shorter_jobs_which_do_not_queue_behind_each_other(tmp_path):
    changes = {"analyses": ["proxy_risk"], "seeds": [*range(12)]}
    config = tiny(tmp_path, {"max_rows": 1000}, proxy={"training": {"epochs": 100}}, **changes)
    few, many = packed(config, 1), packed(config, 16)
    assert len(many.jobs) > 1.5 * len(few.jobs)
    total = sum(job.seconds for job in many.jobs.values())
    assert max(many.priorities().values()) < total / 10


def test_only_a_job_changes_torchs_switches():
    def switches():
        backends = torch.backends
        return backends.mkldnn.matmul.fp32_precision, backends.cudnn.allow_tf32

    seen, network = set(), stack_of(linear).network()
    network.register_forward_hook(lambda *_: seen.add(switches()))
    train_classifier(Stack.of(network), blobs(9)).evaluate(blobs(9).inputs)
    assert seen == {switches()} and torch.backends.cudnn.allow_tf32
    code = """import torch, shiftbound.pipeline.execution.torch_settings as settings
settings.configure_torch("cuda")
assert not torch.backends.cudnn.allow_tf32 and not torch.backends.cuda.matmul.allow_tf32
assert torch.are_deterministic_algorithms_enabled()
settings.configure_torch("cpu")
left, right = torch.randn(2, 512, 512)
assert (left @ right - left.double() @ right.double()).abs().max() < 1e-3"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_batches_are_prepared_side_by_side_in_order_and_only_a_few_ahead():
    meeting, taken = threading.Barrier(2, timeout=30), []

    def prepare_batch(number):
        if number < 2:  # neither can finish unless the other has started
            meeting.wait()
        return -number

    results = mapped_ahead(prepare_batch, (taken.append(n) or n for n in range(40)))
    assert next(results) == 0 and len(taken) == THREADS + 1
    assert [*results] == [-number for number in range(1, 40)]
