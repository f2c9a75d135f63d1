"""A planned study, as the rules see it. Importing this does not import torch."""

import json
import os
import time
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from shiftbound._support.atomic import write_if_different
from shiftbound._support.errors import InputError
from shiftbound._support.locations import WORKFLOW
from shiftbound.pipeline.artifacts import Artifact, Sample
from shiftbound.pipeline.cache import cleaning, explanation, provenance
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.cache.inventory import Inventory
from shiftbound.pipeline.cache.store import Store
from shiftbound.pipeline.execution.packing import Job, Packer
from shiftbound.pipeline.execution.resources import choose_device
from shiftbound.pipeline.execution.specs import Work, job_file
from shiftbound.pipeline.execution.worker import Worker
from shiftbound.pipeline.plan import plan_study
from shiftbound.pipeline.planning.config import read_config
from shiftbound.pipeline.planning.outputs import Output
from shiftbound.pipeline.planning.provider import DataProvider
from shiftbound.pipeline.planning.samples import Samples
from shiftbound.pipeline.publishing import contents, export
from shiftbound.pipeline.publishing.folder import StudyFolder
from shiftbound.settings.study import Study


def prepare(config: Mapping[str, Any], dry_run: bool = False, cores: int = 1) -> PreparedStudy:
    """Validate the config, fetch what is missing, and plan every task, for so many jobs at once."""
    study = read_config(config)
    try:
        return PreparedStudy(study, dry_run, cores)
    except OSError as error:
        raise InputError(
            f"Cannot use {error.filename or study.results_dir}: {error.strerror}. "
            "Check the free space and the permissions of results_dir and data_dir."
        ) from error


class PreparedStudy:
    """Jobs are packed and written down as rules ask for them. A dry run describes none."""

    def __init__(self, study: Study, dry_run: bool, cores: int) -> None:
        self.settings, self._dry_run, self._device = study, dry_run, choose_device(study)
        self.folder = StudyFolder(study.results_dir / study.study)
        self.store = self.folder.store
        self.plan = plan_study(study, DataProvider(study, self.store, self._device))
        graph, outputs = self.plan.graph, self.plan.outputs
        self.outputs = outputs.by_stem
        self.tasks = [task for task in graph.tasks.values() if task.stage]
        self.made_from = provenance.ingredients(study, graph, self.plan.page)
        self._planned_at, self._inventory = time.time(), Inventory.of(self.tasks, self.store)
        documents = [*outputs.tables.values(), *outputs.figures.values()]
        self.packer = Packer(graph, documents, self._inventory, study, self._device, cores)
        self._published, self._written = self.folder.entries(), set[str]()

    def begin(self) -> None:
        """Refuse if the run would overwrite a user's file. Else note which results it uses."""
        self.folder.check(self._files())
        if not self._dry_run:
            cleaning.note_use(self.store, self.settings.study, [t.address for t in self.tasks])

    def jobs_for(self, tasks: Iterable[Task[Artifact]]) -> list[Job]:
        """The jobs that store these tasks, ready for Snakemake with all those before them."""
        jobs = self.packer.jobs_for(tasks)
        if len(self._written) < len(self.packer.jobs):
            for key in self.packer.jobs.keys() - self._written:
                self._write_job(self.packer.jobs[key])
                self._written.add(key)
        return jobs

    def marker(self, job: Job) -> Path:
        return job_file(self.store.root, job.key, ".done")

    def output(self, stem: str) -> Output:
        if stem not in self.outputs:
            shelf = stem.partition("/")[0]
            known = [name for name in self.outputs if name.startswith(f"{shelf}/")]
            raise InputError(f"The study has no {stem}. {_suggestion(stem, known)}")
        return self.outputs[stem]

    def stamp(self, output: Output) -> Path:
        """A file that is newer than the output's files only if they hold another result."""
        stale = not self._is_published(output, self._inventory)
        file = export.stamp_file(self.folder.path, output.stem, self._dry_run)
        write_if_different(file, self._stamp(output, self._planned_at if stale else 0).json)
        os.utime(file, None if stale else (1, 1))
        return file

    def paths(self, outputs: Iterable[Output]) -> list[str]:
        return [str(self.folder.path / name) for output in outputs for name in output.files]

    def default_outputs(self) -> list[Output]:
        """The tables, figures and page, and whatever else an earlier run was asked to put there."""
        return [
            output
            for output in self.outputs.values()
            if ".safetensors" not in output.suffixes
            or (
                output.files[0] in self._published and (self.folder.path / output.files[0]).exists()
            )
        ]

    @cached_property
    def explanation(self) -> str:
        """What a run of the whole study will do, and why."""
        self.jobs_for(self.tasks)
        waiting = [job for job in self.packer.jobs.values() if not job.stored]
        before = provenance.earlier_provenance(self.folder.path)
        pending = [job.tasks for job in waiting]
        lines = [explanation.explain(pending, self._inventory, self.made_from, before)]
        too_long = [job for job in waiting if job.seconds > 60 * job.spec.resources.max_runtime]
        if too_long:
            lines.append(
                f"Note: {len(too_long):,} single fits are estimated, for one CPU core, at "
                "more than cluster.max_runtime. If a cluster stops them, raise it."
            )
        return "\n".join(lines)

    def notes(self) -> list[str]:
        devices = {task.address: self._device if task.gpu else "cpu" for task in self.tasks}
        return explanation.other_environments(self._inventory, devices)

    def left_behind(self) -> list[str]:
        """The files in the study's folder that hold results of an earlier config, code or data."""
        inventory, self._published = Inventory.of(self.tasks, self.store), self.folder.entries()
        stale = [out for out in self.default_outputs() if not self._is_published(out, inventory)]
        return [name for out in stale for name in out.files if (self.folder.path / name).exists()]

    def publish(self) -> str:
        """Make the rest of the study's folder match this plan, and give the closing summary."""
        inventory, self._published = Inventory.of(self.tasks, self.store), self.folder.entries()
        if absent := [task.address for task in self.tasks if task not in inventory]:
            raise InputError(
                f"The cached result {absent[0]} was damaged or replaced during this run. "
                "Run the same command again to rebuild it."
            )
        for output in self.default_outputs():
            if not self._is_published(output, inventory):  # a date in the future hid its stamp
                export.write(self.folder, self._stamp(output))
        results = [(task, inventory.current[task.address]) for task in self.tasks]
        record = provenance.provenance(self.made_from, results)
        self.folder.write(
            {
                provenance.FILE: json.dumps(record, indent=1).encode(),
                contents.FILE: contents.ADAPTER.dump_json(self._contents(inventory)),
            }
        )
        self.folder.keep_only(set(self._files()))
        summary = self.store.load(self.plan.page.address, arrays=False).values["summary"]
        return f"\n{summary}\n\nReport: {(self.folder.path / 'report.html').resolve()}\n"

    def finish_deleting(self) -> str:
        """Snakemake has deleted its outputs. Delete the results that its markers stood for."""
        gone = [job for job in self.packer.jobs.values() if not self.marker(job).exists()]
        addresses = {task.address for job in gone for task in job.tasks}
        if len(addresses) == len(self.tasks):
            self.folder.keep_only(())
        removed, spared = cleaning.release(self.store, self.settings.study, addresses)
        return f"Deleted {removed:,} cached results, and spared {spared:,} that other studies use."

    def _files(self) -> list[str]:
        planned = [name for output in self.outputs.values() for name in output.files]
        return [*planned, provenance.FILE, contents.FILE]

    def _write_job(self, job: Job) -> None:
        """Describe the job, and make its marker agree with the store."""
        marker = self.marker(job)
        if not self._dry_run:
            description = job_file(self.store.root, job.key, ".json")
            write_if_different(description, job.spec.json)
            description.touch()  # the job computes again whatever is older than this
        if job.stored:
            write_if_different(marker, b"")
            # Snakemake also dates a job by its benchmark file, which may predate this install.
            for file in (marker, self.store.root / "benchmarks" / f"{job.key}.tsv"):
                if file.exists():
                    os.utime(file, (self._marker_time, self._marker_time))
        elif marker.exists() and marker.stat().st_mtime < self._planned_at:
            marker.unlink()

    @cached_property
    def _marker_time(self) -> float:
        """One date for all, just after the script's, so that no date makes Snakemake rerun one."""
        return (WORKFLOW / "scripts" / "run_job.py").stat().st_mtime + 1

    def _stamp(self, output: Output, changed_at: float = 0) -> export.Stamp:
        work = Work.to_read([output.task], self.plan.graph)
        return export.Stamp(output.stem, output.suffixes, output.task.address, work, changed_at)

    def _is_published(self, output: Output, inventory: Inventory) -> bool:
        source = _fingerprint(output.task, inventory)
        return all(
            name in self._published and self._published[name].source == source
            for name in output.files
        )

    def _contents(self, inventory: Inventory) -> contents.Contents:
        shelved = {s: out.task for s, out in self.outputs.items() if ".safetensors" in out.suffixes}
        named = {stem.removeprefix("models/"): task for stem, task in shelved.items()}
        with_name = set(named.values())
        named |= {f"{t.about.dataset}/{t.address}": t for t in self.tasks if t not in with_name}
        fits = {name: task.address for name, task in named.items() if task.is_fit}
        tables = self.plan.outputs.tables
        return contents.Contents(
            {stem: task.address for stem, task in shelved.items()},
            fits,
            Work.to_read(shelved.values()),
            {f"tables/{name}.csv": str(_fingerprint(t, inventory)) for name, t in tables.items()},
        )


def _fingerprint(task: Task[Artifact], inventory: Inventory) -> str | None:
    stored = (task,) if task.stage else task.sources
    if not all(each in inventory for each in stored):
        return None
    return export.fingerprint(task.address, (inventory.current[t.address].checksum for t in stored))


def _suggestion(name: str, known: list[str]) -> str:
    closest = get_close_matches(name, known, cutoff=0)
    return f"The closest are: {', '.join(closest)}." if closest else "It has none of that kind."


def load_features(config: Mapping[str, Any], dataset: str) -> dict[str, tuple[Any, Any]]:
    """The scaled inputs and the labels of each domain of a dataset, through the study's cache."""
    study = read_config(config)
    store, device = Store(study.results_dir / "cache"), choose_device(study)
    provider = DataProvider(study, store, device)
    samples = Samples(provider.new_graph(), dataset, study.datasets[dataset], provider)
    wholes = {domain: samples.whole(domain).task for domain in samples.dataset.domains}
    worker = Worker(store, Work.of(samples.graph.tasks.values()), device)
    worker.run()
    found: dict[str, Sample] = {name: worker.result(task.address) for name, task in wholes.items()}
    return {name: (sample.inputs, sample.labels) for name, sample in found.items()}
