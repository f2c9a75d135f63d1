"""What the Snakefile calls. Importing this does not import torch."""

import json
import shutil
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from shiftbound._support import hardware
from shiftbound._support.atomic import write_atomically
from shiftbound._support.errors import InputError
from shiftbound.project import WORKFLOW
from shiftbound.settings.study import Study
from shiftbound.settings.validation import load_study
from shiftbound.study import jobs, provenance
from shiftbound.study.graph import Graph
from shiftbound.study.plan import plan_study
from shiftbound.study.plan_samples import Samples
from shiftbound.study.publish import publish
from shiftbound.study.store import Store
from shiftbound.study.worker import Worker
from shiftbound.supplies import LocalSupplies


@dataclass(frozen=True)
class PreparedStudy:
    store: Store
    jobs: list[jobs.Job]
    needs: dict[str, dict[str, Any]]
    """Of each job, by `stage/name`: its resources, and the jobs that it waits for."""
    priorities: dict[str, float]
    folder: Path
    made_from: dict[str, Any]
    explanation: str
    """What will run, and why."""

    @property
    def last_marker(self) -> Path:
        return self.jobs[-1].marker(self.store.root)

    def lock(self) -> AbstractContextManager[object]:
        return lock(self.store.root / "locks" / self.folder.name)

    def publish(self) -> str:
        """Make the study's folder match this plan, and give the run's closing summary."""
        address = self.made_from["report"]
        publish(self.store, address, self.folder)
        earlier = provenance.earlier_provenance(self.folder)
        if any(earlier.get(name) != value for name, value in self.made_from.items()):
            record = provenance.provenance(self.made_from, self.jobs, self.store)
            write_atomically(self.folder / provenance.FILE, json.dumps(record, indent=1).encode())
        summary = self.store.load(address).values["summary"]
        return f"\n{summary}\n\nReport: {(self.folder / 'report.html').resolve()}\n"


def default_config() -> Path:
    """The working folder's config.yaml, or else the quick study."""
    return Path("config.yaml") if Path("config.yaml").exists() else WORKFLOW / "config.yaml"


def prepare(config: Mapping[str, Any]) -> PreparedStudy:
    """Validate the config, fetch what is missing, plan every task and describe every job."""
    study = load_study(config)
    store, device = Store(study.results_dir / "cache"), _device(study)
    try:
        graph, report = plan_study(study, LocalSupplies(study, store, device))
        packed = jobs.pack(graph)
        needs = jobs.write_jobs(packed, graph, study, store, device)
    except OSError as error:
        raise InputError(
            f"Cannot use {error.filename or store.root}: {error.strerror}. "
            "Check the free space and the permissions of results_dir and data_dir."
        ) from error
    folder, made_from = (
        study.results_dir / study.study,
        provenance.ingredients(study, graph, report),
    )
    pending = jobs.pending(packed, needs, store)
    explanation = provenance.explain(pending, made_from, provenance.earlier_provenance(folder))
    priorities = jobs.priorities(packed, needs)
    return PreparedStudy(store, packed, needs, priorities, folder, made_from, explanation)


def lock(path: Path) -> AbstractContextManager[object]:
    """Held until it is released or dropped, or until the process ends in any way."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(path).acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"The study '{path.name}' is running in another process. Wait for it, or stop it."
        ) from None


def load_features(config: Mapping[str, Any], dataset: str) -> dict[str, tuple[Any, Any]]:
    """The scaled inputs and the labels of each domain of a dataset, through the study's cache."""
    study = load_study(config)
    store, graph, device = Store(study.results_dir / "cache"), Graph(), _device(study)
    samples = Samples(graph, dataset, study.datasets[dataset], LocalSupplies(study, store, device))
    wholes = {domain: samples.whole(domain).task.address for domain in samples.dataset.domains}
    tasks = {address: jobs.describe_task(task) for address, task in graph.tasks.items()}
    worker = Worker(store, {"code": {}, "device": device, "tasks": tasks})
    worker.run()
    arrays = {domain: worker.result(address).arrays for domain, address in wholes.items()}
    return {domain: (found["inputs"], found["labels"]) for domain, found in arrays.items()}


def _device(study: Study) -> str:
    if study.device == "auto":
        return "cuda" if study.cluster.gpu_partition or hardware.gpu_capabilities() else "cpu"
    # A host that submits to SLURM need not have a GPU itself.
    if study.device == "cuda" and not (hardware.gpu_capabilities() or shutil.which("sbatch")):
        raise InputError(
            "device: cuda was asked for, but there is no GPU that torch can use. Set device: cpu."
        )
    return study.device
