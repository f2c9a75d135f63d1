"""What the Snakefile and its scripts call. Importing this does not import torch."""

import logging
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from shiftbound import hardware
from shiftbound.errors import InputError
from shiftbound.settings.study import Study
from shiftbound.settings.validation import load_study
from shiftbound.study import jobs
from shiftbound.study.graph import Graph
from shiftbound.study.plan import plan_study
from shiftbound.study.plan_samples import Samples
from shiftbound.study.store import Store
from shiftbound.study.worker import Worker
from shiftbound.supplies import LocalSupplies

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass(frozen=True)
class PreparedStudy:
    store: Store
    jobs: list[jobs.Job]
    report: str
    """The address of the report."""
    folder: Path

    @property
    def last_marker(self) -> Path:
        return self.jobs[-1].marker(self.store.root)

    def summary(self) -> str:
        text = self.store.load(self.report).values["summary"]
        return f"\n{text}\n\nReport: {(self.folder / 'report.html').resolve()}\n"


def prepare(config: Mapping[str, Any]) -> PreparedStudy:
    """Validate the config, fetch what is missing, plan every task and describe every job."""
    study = load_study(config)
    store, device = Store(study.results_dir / "cache"), _device(study)
    graph, report = plan_study(study, LocalSupplies(study, store, device))
    packed = jobs.pack(graph)
    try:
        jobs.write_jobs(packed, graph, study, store, device)
    except OSError as error:
        raise InputError(
            f"results_dir: cannot write to {store.root} ({error.strerror}). "
            "Free some space, or choose another folder."
        ) from error
    return PreparedStudy(store, packed, report.address, study.results_dir / study.study)


def load_features(
    config: Mapping[str, Any], dataset: str
) -> dict[str, tuple[NDArray[Any], NDArray[Any]]]:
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


def run_job(cache: str, stage: str, name: str, log: str) -> None:
    """Run a described job in this process, with its output in `log`. Exits if it fails."""
    # One thread per job makes results independent of --cores.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), TOKENIZERS_PARALLELISM="false")
    with Path(log).open("w") as stream:
        for descriptor in (sys.stdout.fileno(), sys.stderr.fileno()):
            os.dup2(stream.fileno(), descriptor)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("shiftbound").setLevel(logging.INFO)
    try:
        Worker(Store(Path(cache)), jobs.read_job(cache, stage, name)).run()
    except InputError as error:
        sys.exit(str(error))


def _device(study: Study) -> str:
    if study.device != "auto":
        return study.device
    return "cuda" if hardware.gpu_capabilities() else "cpu"
