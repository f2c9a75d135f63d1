"""shiftbound's side of a case: the study's own planner and worker, or for `study`, Snakemake."""

import json
import subprocess
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from shiftbound.commands.run import SNAKEMAKE
from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.comparisons.rows import AdaptabilityRow, GermainRow
from shiftbound.pipeline.analyses.complexity.rows import SweepRow
from shiftbound.pipeline.analyses.proxy_risk.rows import ProxyRow
from shiftbound.pipeline.cache.graph import Graph, Task
from shiftbound.pipeline.cache.store import Store
from shiftbound.pipeline.execution.specs import Work
from shiftbound.pipeline.execution.torch_settings import free_gpu_megabytes
from shiftbound.pipeline.execution.waves import CPU_ROOM, Room
from shiftbound.pipeline.execution.worker import Worker
from shiftbound.pipeline.plan import plan_study
from shiftbound.pipeline.planning.provider import DataProvider
from shiftbound.pipeline.planning.rows import DivergenceRow, ModelRow, Rows
from shiftbound.pipeline.planning.samples import Samples
from shiftbound.settings.validation import parse_config
from speed.cases import Case

Values = dict[tuple[str, ...], Any]
"""By dataset, model, source, target and quantity."""
_PAIR = ("dataset", "model", "source", "target")


_KINDS = {
    "adaptability": AdaptabilityRow,
    "bounds": BoundRow,
    "divergences": DivergenceRow,
    "germain": GermainRow,
    "models": ModelRow,
    "proxy": ProxyRow,
    "sweeps": SweepRow,
}


class Plan:
    """The tasks that a case needs."""

    def __init__(self, case: Case, config: dict[str, Any]) -> None:
        self.case, self.study = case, parse_config(config)
        self.store = Store(self.study.results_dir / "cache")
        self.provider = DataProvider(self.study, self.store, self.study.device)
        if case.quantities:
            planned, wanted = plan_study(self.study, self.provider).outputs.rows, Rows()
            for table, labels, _ in case.quantities.values():
                for row in planned[_KINDS[table]]:
                    if labels.items() <= dict(row.labels()).items():
                        wanted.add(row)
            tables = {table for table, _, _ in case.quantities.values()}
            self.collected = {table: wanted.collected(_KINDS[table], Graph()) for table in tables}
            self.tasks = [task for rows in self.collected.values() for task in rows.parents()]
        else:
            self.tasks = [
                self.samples(name).whole(dataset.domains[0]).task
                for name, dataset in self.study.datasets.items()
            ]

    def samples(self, dataset: str) -> Samples:
        return Samples(Graph(), dataset, self.study.datasets[dataset], self.provider)

    def given(self) -> list[Task]:
        ancestors = _with_ancestors(self.tasks).items()
        return [task for address, task in ancestors if address.split("/")[0] in self.case.given]

    def run(self, tasks: Iterable[Task]) -> Worker:
        device = self.study.device
        worker = Worker(self.store, Work.of(_with_ancestors(tasks).values()), device)
        worker.run(room=CPU_ROOM if device == "cpu" else Room(free_gpu_megabytes() / 2))
        return worker

    def values(self, worker: Worker) -> Values:
        if not self.case.quantities:
            features = (worker.result(task.address).inputs for task in self.tasks)
            return dict(zip(zip(self.study.datasets, strict=True), features, strict=True))
        reader = Worker(self.store, Work.to_read([*self.collected.values()]))
        tables = {
            table: json.loads(reader.result(rows.address).records.tobytes())
            for table, rows in self.collected.items()
        }
        return _selected(self.case, tables)


def time_tasks(
    case: Case, config: dict[str, Any], observer: AbstractContextManager[object] | None = None
) -> tuple[float, Values]:
    plan = Plan(case, config)
    plan.run(plan.given())
    start = time.perf_counter()
    with observer or nullcontext():
        worker = plan.run(plan.tasks)
    return time.perf_counter() - start, plan.values(worker)


def time_workflow(case: Case, config: dict[str, Any]) -> tuple[float, Values]:
    folder = Path(config["results_dir"])
    (folder / "study.json").write_text(json.dumps(config))
    command = [*SNAKEMAKE, "--cores", str(case.cores), "--configfile", "study.json"]
    start = time.perf_counter()
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if run.returncode:
        raise RuntimeError(run.stderr)
    bounds = pd.read_csv(folder / config["study"] / "tables" / "bounds.csv")
    return seconds, _selected(case, {"bounds": bounds.to_dict("records")})


def _selected(case: Case, tables: dict[str, list[dict[str, Any]]]) -> Values:
    return {
        (*(row[name] for name in _PAIR), prefix + column): row[column]
        for prefix, (table, labels, columns) in case.quantities.items()
        for row in tables[table]
        if labels.items() <= row.items()
        for column in columns
    }


def _with_ancestors(tasks: Iterable[Task], found: dict[str, Task] | None = None) -> dict[str, Task]:
    found = {} if found is None else found
    for task in tasks:
        if task.address not in found:
            _with_ancestors(task.parents(), found)
            found[task.address] = task
    return found
