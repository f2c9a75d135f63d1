"""Plan the data and features stages, down to the samples that fits take."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Protocol

from shiftbound._support.seeds import derive_seed
from shiftbound.settings.datasets import Origin
from shiftbound.settings.encoders import encoder_entry
from shiftbound.settings.schedule import Precision
from shiftbound.settings.study import Dataset
from shiftbound.settings.validation import benchmark_of, split_shift
from shiftbound.study.graph import Code, Cost, File, Graph, Task
from shiftbound.study.pairs import Side


class Supplies(Protocol):
    """What planning needs from the world. `key` names the setting to blame for a failure."""

    def data(self, origin: Origin, key: str) -> File: ...
    def weights(self, name: str, key: str) -> File: ...
    def file(self, path: Path) -> File: ...
    def facts(self, reading: Task) -> dict[str, Any]: ...
    def precision(self, asked: Precision) -> Precision: ...


@dataclass(frozen=True)
class Sample:
    task: Task
    name: str
    """Says which rows these are. Random streams derive from it."""
    rows: int
    width: int
    """With `rows`, an estimate used only to size jobs."""


class Samples:
    """The samples of one dataset."""

    def __init__(self, graph: Graph, name: str, dataset: Dataset, supplies: Supplies) -> None:
        self.graph, self.name, self.dataset, self.supplies = graph, name, dataset, supplies
        self.benchmark = benchmark_of(dataset)
        self.encoder = encoder_entry(str(dataset.features))
        self.readings: dict[str, Task] = {}
        # Asked for again and again; planning a large study is several times quicker for it.
        self.whole, self.side = cache(self._whole), cache(self._side)
        self.exact_rows, self.has_labels = cache(self._exact_rows), cache(self._has_labels)
        self.part, self.without_labels = cache(self._part), cache(self._without_labels)

    def _whole(self, name: str) -> Sample:
        """A domain, shifted or not, as scaled features."""
        with self.graph.grouped(self.name):
            return self._plan_whole(name)

    def _side(self, side: Side, split_seed: int, max_rows: int | None = None) -> Sample:
        share = max_rows and max_rows // len(side.domains)
        halves = [self.split(domain, split_seed, 0.5, side.half, share) for domain in side.domains]
        if len(halves) == 1:
            return halves[0]
        task = self.graph.add(None, "sampling:union", samples=[half.task for half in halves])
        name, rows = "+".join(half.name for half in halves), sum(half.rows for half in halves)
        return Sample(task, name, rows, halves[0].width)

    def split(
        self, domain: str, split_seed: int, share: float, side: int, max_rows: int | None = None
    ) -> Sample:
        """One side of a domain. A shifted domain is split as its original is."""
        seed = derive_seed("split", split_shift(domain)[0], split_seed)
        return self.part(self.whole(domain), share, side, seed, max_rows)

    def _part(
        self, sample: Sample, share: float, side: int, seed: int, max_rows: int | None = None
    ) -> Sample:
        task = self.graph.add(
            None,
            "sampling:part",
            sample=sample.task,
            share=share,
            side=side,
            seed=seed,
            max_rows=max_rows,
        )
        rows = round(sample.rows * (1 - share if side else share))
        name = f"{sample.name}/{seed}/{side}"
        return replace(sample, task=task, name=name, rows=min(rows, max_rows or rows))

    def _without_labels(self, sample: Sample) -> Task:
        return self.graph.add(None, "sampling:without_labels", sample=sample.task)

    def like_source(self, source: Sample, sample: Sample) -> Sample:
        """A table's columns are scaled by the source. Other features have no fitted statistics."""
        if self.benchmark.modality != "table":
            return sample
        reference = self.without_labels(source)
        task = self.graph.add(None, "own_data:standardised", sample=sample.task, source=reference)
        return replace(sample, task=task, name=f"{sample.name} like {source.name}")

    def _has_labels(self, side: Side) -> bool:
        """A user's own files are read now to find out, if no earlier run has."""
        domains = side.domains if self.dataset.files else ()
        return all(self.supplies.facts(self._reading(domain))["labelled"] for domain in domains)

    def _exact_rows(self, side: Side) -> int:
        """The size of a source. This reads the data now, if no earlier run has."""
        counts = [
            int(self.supplies.facts(self._reading(domain))["rows"]) for domain in side.domains
        ]
        return sum(count - round(count / 2) if side.half else round(count / 2) for count in counts)

    def _reading(self, domain: str) -> Task:
        if domain not in self.readings:
            self.readings[domain] = self._read(domain, self.dataset.max_rows)
        return self.readings[domain]

    def _read(self, domain: str, max_rows: int | None) -> Task:
        entry = self.benchmark.domains[domain]
        arguments: dict[str, Any] = {"domain": domain, "max_rows": max_rows}
        if own := dict(self.dataset.files).get(domain):
            function = "own_data:own_domain"
            arguments |= {"path": self.supplies.file(own), "label": self.dataset.label}
        else:
            function, reader, key = (
                "reading:read_domain",
                self.dataset.reader,
                f"datasets.{self.name}",
            )
            path = (
                self.supplies.file(reader.path) if reader else self.supplies.data(entry.origin, key)
            )
            arguments |= {"reader": Code(entry.reader), "path": path}
        megabytes = entry.rows * self._megabytes_per_row
        cost = Cost(entry.rows / 3000, megabytes, megabytes / 20)
        with self.graph.grouped(self.name):
            return self.graph.add("data", function, cost, **arguments)

    def _plan_whole(self, name: str) -> Sample:
        original, shift = split_shift(name)
        domain = self._reading(original)
        if shift:
            seed = derive_seed("shift", name)
            domain = self.graph.add(
                None, "shifting:shift_domain", domain=domain, shift=shift, seed=seed
            )
        facts = self.supplies.facts(self._reading(original)) if self.dataset.files else {}
        rows = facts.get("rows", self.benchmark.domains[original].rows)
        rows = min(rows, self.dataset.max_rows or rows)
        task = self._encode(domain, rows) if self.encoder.function else domain
        if self.dataset.files:
            everyone, encoded = (
                [*map(self._reading, self.benchmark.domains)],
                task if task is not domain else None,
            )
            task = self.graph.add(
                None, "own_data:aligned", domain=domain, domains=everyone, encoded=encoded
            )
        return Sample(task, name, rows, facts.get("width", self.encoder.width))

    def _encode(self, domain: Task, rows: int) -> Task:
        seconds = rows * self.encoder.row_seconds * ((self.dataset.image_size or 224) / 224) ** 2
        megabytes = 1500 * bool(self.encoder.weights) + rows * self._megabytes_per_row
        features = self.graph.add(
            "features",
            "encoding:features",
            Cost(seconds + 0.1, megabytes, 4e-6 * rows * self.encoder.width),
            domain=domain,
            encoder=Code(self.encoder.function),
            **self._encoder_arguments,
        )
        keeps_scaling = self.dataset.scale or self.encoder.scaling == "pixels"
        return self.graph.add(
            None,
            "sampling:whole",
            features=features,
            output=self.encoder.output,
            scaling=self.encoder.scaling if keeps_scaling else "none",
        )

    @property
    def _megabytes_per_row(self) -> float:
        return 1.0 if self.benchmark.modality == "images" else 0.05

    @cached_property
    def _encoder_arguments(self) -> dict[str, Any]:
        if self.benchmark.modality == "ngrams":
            # All the benchmark's domains, so that choosing among them changes no feature.
            domains = [self._read(domain, None) for domain in self.benchmark.domains]
            size = self.dataset.vocabulary_size
            task = self.graph.add("features", "vocabulary:vocabulary", domains=domains, size=size)
            return {"vocabulary": task}
        if not self.encoder.weights:
            return {}
        name = self.dataset.weights or self.encoder.weights
        return {
            "weights": self.supplies.weights(name, f"datasets.{self.name}.weights"),
            "image_size": self.dataset.image_size,
            "precision": self.supplies.precision("auto"),
        }
