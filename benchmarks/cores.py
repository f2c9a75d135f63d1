"""Simulate a study's jobs on larger machines, and count a GPU's operations.

Each task takes the time that the cache recorded for it, or else its estimate. Jobs start in the
order of their priorities, as soon as a core and their inputs are there.
"""

import argparse
import heapq
from pathlib import Path

import yaml
from speed.operations import FITS, operations_per_member_and_step

from shiftbound.networks.dense import linear, mlp
from shiftbound.pipeline.cache.inventory import Inventory
from shiftbound.pipeline.execution.packing import Job, Packer
from shiftbound.pipeline.workflow import prepare

START_SECONDS = 0.5


def makespan(seconds: dict[Job, float], priorities: dict[str, float], cores: int) -> float:
    waiting = sorted(seconds, key=lambda job: -priorities[job.key])
    running: list[tuple[float, str]] = []
    finished, now = set[str](), 0.0
    while waiting or running:
        ready = [job for job in waiting if all(before.key in finished for before in job.after)]
        for job in ready[: cores - len(running)]:
            waiting.remove(job)
            heapq.heappush(running, (now + START_SECONDS + seconds[job], job.key))
        now, key = heapq.heappop(running)
        finished.add(key)
    return now


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--data-dir", default="data")
    options = parser.parse_args()
    config = yaml.safe_load(options.config.read_text()) | {"data_dir": options.data_dir}
    study = prepare(config, dry_run=True)
    stored, outputs = Inventory.of(study.tasks, study.store).current, study.plan.outputs
    times = {
        task: stored[task.address].seconds if task.address in stored else task.cost.seconds
        for task in study.tasks
    }
    total = sum(times.values())
    print(f"{total / 3600:.1f} core-hours; {len(stored):,} of {len(times):,} times are recorded.\n")
    print("| Cores | Jobs | Minutes | Use |")
    documents = [*outputs.tables.values(), *outputs.figures.values()]
    for cores in (2, 16, 64):
        nothing = Inventory.of([], study.store)
        packer = Packer(study.plan.graph, documents, nothing, study.settings, "cpu", cores)
        packer.jobs_for(study.tasks)
        seconds = {job: sum(times[task] for task in job.tasks) for job in packer.jobs.values()}
        span = makespan(seconds, packer.priorities(), cores)
        print(f"| {cores} | {len(seconds)} | {span / 60:.0f} | {total / cores / span:.0%} |")
    print("\n| Fit | Operations per member and step: linear, alone; of 32 | MLP, alone; of 32 |")
    for kind in FITS:
        counts = [
            "; ".join(f"{operations_per_member_and_step(kind, model, n):.1f}" for n in (1, 32))
            for model in (linear, mlp)
        ]
        print(f"| {kind} | {' | '.join(counts)} |")


if __name__ == "__main__":
    main()
