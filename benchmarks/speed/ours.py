"""shiftbound's side of a case: the study's own planner and worker, or for `study`, Snakemake."""

import json
import subprocess
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from shiftbound.project import SNAKEMAKE
from shiftbound.settings.validation import load_study
from shiftbound.study.graph import Graph, Task
from shiftbound.study.jobs import describe_task
from shiftbound.study.plan import plan_study
from shiftbound.study.plan_samples import Samples
from shiftbound.study.store import Store
from shiftbound.study.worker import Worker
from shiftbound.supplies import LocalSupplies
from shiftbound.tasks.collecting import collect
from speed.cases import Case

Values = dict[tuple[str, ...], Any]
"""By dataset, model, source, target and quantity."""
_PAIR = ("dataset", "model", "source", "target")


class Plan:
    """The tasks that a case needs."""

    def __init__(self, case: Case, config: dict[str, Any]) -> None:
        self.case, self.study = case, load_study(config)
        self.store = Store(self.study.results_dir / "cache")
        self.supplies = LocalSupplies(self.study, self.store, "cpu")
        self.records: list[dict[str, Any]] = []
        if case.quantities:
            _, report = plan_study(self.study, self.supplies)
            (rows,) = report.parents()
            self.results = list(rows.parents())
            self.records = [r for r in rows.settings["records"] if self._is_wanted(r)]
            self.tasks = [self.results[i] for record in self.records for i in record["results"]]
        else:
            self.tasks = [
                self.samples(name).whole(dataset.domains[0]).task
                for name, dataset in self.study.datasets.items()
            ]

    def samples(self, dataset: str) -> Samples:
        return Samples(Graph(), dataset, self.study.datasets[dataset], self.supplies)

    def given(self) -> list[Task]:
        ancestors = _with_ancestors(self.tasks).items()
        return [task for address, task in ancestors if address.split("/")[0] in self.case.given]

    def run(self, tasks: Iterable[Task]) -> Worker:
        described = {a: describe_task(task) for a, task in _with_ancestors(tasks).items()}
        worker = Worker(self.store, {"code": {}, "device": "cpu", "tasks": described})
        worker.run()
        return worker

    def values(self, worker: Worker) -> Values:
        if not self.case.quantities:
            features = (worker.result(task.address).arrays["inputs"] for task in self.tasks)
            return dict(zip(zip(self.study.datasets, strict=True), features, strict=True))
        used = {i for record in self.records for i in record["results"]}
        results: Any = {i: worker.result(self.results[i].address) for i in used}
        tables = json.loads(collect(self.records, results).arrays["tables"].tobytes())
        return _selected(self.case, tables)

    def _is_wanted(self, record: dict[str, Any]) -> bool:
        return any(
            record["table"] == table and labels.items() <= dict(record["labels"]).items()
            for table, labels, _ in self.case.quantities.values()
        )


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
