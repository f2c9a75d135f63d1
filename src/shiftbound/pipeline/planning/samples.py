"""Plan the data and features stages, down to the samples that fits take."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

from shiftbound._support.seeds import derive_seed
from shiftbound.pipeline.artifacts import RawDomain, Sample, UnlabelledSample
from shiftbound.pipeline.cache.graph import About, Code, Cost, Graph, Task, results_of
from shiftbound.pipeline.planning.pairs import Side
from shiftbound.pipeline.planning.provider import DataProvider, Metadata
from shiftbound.pipeline.tasks import encoding, own_data, reading, sampling, shifting, vocabulary
from shiftbound.settings.encoders import ENCODERS, encoder_entry
from shiftbound.settings.study import Dataset, OwnColumns
from shiftbound.settings.validation import benchmark_of, split_shift


@dataclass(frozen=True)
class PlannedSample:
    task: Task[Sample]
    name: str
    """Says which rows these are. Random streams derive from it."""
    rows: int
    width: int
    """With `rows`, an estimate used only to size jobs."""

    @property
    def result(self) -> Sample:
        return self.task.result


class Samples:
    """The samples of one dataset."""

    def __init__(self, graph: Graph, name: str, dataset: Dataset, provider: DataProvider) -> None:
        self.graph, self.name, self.dataset, self.provider = graph, name, dataset, provider
        self.benchmark = benchmark_of(dataset)
        self.encoder = encoder_entry(str(dataset.features))
        self.readings: dict[str, Task[RawDomain]] = {}
        self.wholes: dict[str, PlannedSample] = {}
        # Asked for again and again; planning a large study is several times quicker for it.
        self._side, self._part = cache(self._plan_side), cache(self._plan_part)
        self._without_labels = cache(graph.stub(sampling.without_labels))

    def whole(self, name: str) -> PlannedSample:
        """A domain, shifted or not, as scaled features."""
        if name not in self.wholes:
            with self.graph.about(About(self.name, (name,))):
                self.wholes[name] = self._plan_whole(name)
        return self.wholes[name]

    def side(self, side: Side, split_seed: int, max_rows: int | None = None) -> PlannedSample:
        """One half of a domain or of several. A shifted domain is halved as its original is."""
        return self._side(side, split_seed, max_rows)

    def part(
        self, sample: PlannedSample, share: float, side: int, seed: int, max_rows: int | None = None
    ) -> PlannedSample:
        """One side of a random split; side 0 has `share` of the rows."""
        return self._part(sample, share, side, seed, max_rows)

    def without_labels(self, sample: PlannedSample) -> UnlabelledSample:
        """As an argument of a planned call."""
        return self._without_labels(sample.task).result

    def scaled_by(self, source: PlannedSample, sample: PlannedSample) -> PlannedSample:
        """A table's columns are scaled by the source. Other features have no fitted statistics."""
        if self.benchmark.modality != "table":
            return sample
        task = self.graph.stub(own_data.standardised)(sample.result, self.without_labels(source))
        return replace(sample, task=task, name=f"{sample.name} like {source.name}")

    def has_labels(self, side: Side) -> bool:
        """A user's own files are read now to find out, if no earlier run has."""
        domains = side.domains if self.dataset.files else ()
        return all(self._metadata(domain).labelled for domain in domains)

    def note(self, domain: str) -> str:
        """The config's note, and for a user's own file, how it was read."""
        notes = self._metadata(domain).notes if self.dataset.files else []
        return " ".join([self.dataset.note, *notes]).strip()

    def exact_rows(self, side: Side) -> int:
        """The size of a source. This reads the data now, if no earlier run has."""
        counts = [self._metadata(domain).rows for domain in side.domains]
        return sum(count - round(count / 2) if side.half else round(count / 2) for count in counts)

    @cached_property
    def has_two_classes(self) -> bool:
        if self.benchmark.two_classes is not None:
            return self.benchmark.two_classes
        domains = self._own_domains if self.dataset.files else [*self.readings][:1]
        return len({name for domain in domains for name in self._metadata(domain).classes}) == 2

    def _plan_side(self, side: Side, split_seed: int, max_rows: int | None) -> PlannedSample:
        each = max_rows and max_rows // len(side.domains)
        halves = []
        for domain in side.domains:
            seed = derive_seed("split", split_shift(domain)[0], split_seed)
            halves.append(self.part(self.whole(domain), 0.5, side.half, seed, each))
        if len(halves) == 1:
            return halves[0]
        task = self.graph.stub(sampling.union)([half.result for half in halves])
        name, rows = "+".join(half.name for half in halves), sum(half.rows for half in halves)
        return PlannedSample(task, name, rows, halves[0].width)

    def _plan_part(
        self, sample: PlannedSample, share: float, side: int, seed: int, max_rows: int | None
    ) -> PlannedSample:
        task = self.graph.stub(sampling.part)(sample.result, share, side, seed, max_rows)
        rows = round(sample.rows * (1 - share if side else share))
        name = f"{sample.name}/{seed}/{side}"
        return replace(sample, task=task, name=name, rows=min(rows, max_rows or rows))

    def _metadata(self, domain: str) -> Metadata:
        return self.provider.metadata(self._reading(domain))

    def _reading(self, domain: str) -> Task[RawDomain]:
        if domain not in self.readings:
            max_rows = self.dataset.max_rows
            own = self.dataset.files
            reserved = self.dataset.vocabulary_share if self.benchmark.modality == "ngrams" else 0.0
            self.readings[domain] = (
                self._read_own(domain) if own else self._read(domain, max_rows, reserved)
            )
        return self.readings[domain]

    def _read(self, domain: str, max_rows: int | None, reserved: float) -> Task[RawDomain]:
        entry = self.benchmark.domains[domain]
        if self.dataset.reader:
            file = self.provider.file(self.dataset.reader.path)
        else:
            file = self.provider.data(entry.origin, f"datasets.{self.name}")
        with self.graph.about(About(self.name, (domain,))):
            read = self.graph.stub(reading.read_domain, "data", self._reading_cost(domain))
            return read(Code(entry.reader), file.argument, domain, max_rows, reserved)

    def _read_own(self, domain: str) -> Task[own_data.OwnDomain]:
        file = self.provider.file(dict(self.dataset.files)[domain])
        layouts = results_of(self._layouts)
        with self.graph.about(About(self.name, (domain,))):
            read = self.graph.stub(own_data.own_domain, "data", self._reading_cost(domain))
            return read(file.argument, domain, self._own_columns, layouts, self.dataset.max_rows)

    @cached_property
    def _own_domains(self) -> list[str]:
        """Those that the study uses. Another that is too small, say, then stops nothing."""
        return sorted(
            {name for pair in self.dataset.pairs for name in pair} or self.dataset.domains
        )

    @cached_property
    def _own_columns(self) -> OwnColumns:
        dataset = self.dataset
        return OwnColumns(
            label=dataset.label,
            domain=dataset.domain_column,
            group=dataset.group_column,
            text=dataset.text_column,
            as_text=self.benchmark.modality == "text",
        )

    @cached_property
    def _layouts(self) -> list[Task[own_data.Layout]]:
        layouts = []
        for domain in self._own_domains if self.benchmark.modality != "images" else ():
            file = self.provider.file(dict(self.dataset.files)[domain])
            with self.graph.about(About(self.name, (domain,))):
                plan = self.graph.stub(own_data.layout, "data", self._reading_cost(domain))
                layouts.append(plan(file.argument, domain, self._own_columns))
        return layouts

    def _reading_cost(self, domain: str) -> Cost:
        rows = self.benchmark.domains[domain].rows
        megabytes = rows * self._megabytes_per_row
        return Cost(rows / 3000, megabytes, megabytes / 20)

    def _plan_whole(self, name: str) -> PlannedSample:
        if self.dataset.files:
            return self._plan_own_whole(name)
        original, shift = split_shift(name)
        domain = self._reading(original)
        if shift:
            seed = derive_seed("shift", name)
            domain = self.graph.stub(shifting.shift_domain)(domain.result, shift, seed)
        rows = self.benchmark.domains[original].rows
        rows = min(rows, self.dataset.max_rows or rows)
        return PlannedSample(self._encode(domain, rows), name, rows, self.encoder.width)

    def _plan_own_whole(self, name: str) -> PlannedSample:
        domain, metadata = self._read_own(name), self._metadata(name)
        encoded = self._encode(domain, metadata.rows).result if self.encoder.function else None
        everyone = {other: self._read_own(other) for other in self._own_domains}
        self.readings |= everyone
        task = self.graph.stub(own_data.aligned)(
            domain.result, results_of([*everyone.values()]), encoded
        )
        return PlannedSample(task, name, metadata.rows, metadata.width or self.encoder.width)

    def _encode(self, domain: Task[RawDomain], rows: int) -> Task[Sample]:
        encoder, dataset = self.encoder, self.dataset
        seconds = rows * encoder.row_seconds * ((dataset.image_size or 224) / 224) ** 2
        megabytes = rows * self._megabytes_per_row + (1500 if encoder.weights else 0)
        cost = Cost(seconds + 0.1, megabytes, 4e-6 * rows * encoder.width)
        weights = None
        if encoder.weights:
            key = f"datasets.{self.name}.weights"
            weights = self.provider.weights(
                dataset.weights or encoder.weights, key, dataset.revision
            ).argument
        may_run_a_network = bool(encoder.weights) or dataset.features not in ENCODERS
        features = self.graph.stub(encoding.features, "features", cost, gpu=may_run_a_network)(
            domain.result,
            encoder=Code(encoder.function),
            weights=weights,
            vocabulary=self._vocabulary.result if self.benchmark.modality == "ngrams" else None,
            image_size=dataset.image_size,
            precision=self.provider.precision("auto") if encoder.weights else None,
            pooling=dataset.pooling,
        )
        scaling = encoder.scaling if dataset.scale or encoder.scaling == "pixels" else "none"
        return self.graph.stub(sampling.whole)(features.result, encoder.output, scaling)

    @property
    def _megabytes_per_row(self) -> float:
        return 1.0 if self.benchmark.modality == "images" else 0.05

    @cached_property
    def _vocabulary(self) -> Task[vocabulary.Vocabulary]:
        """Of all the benchmark's domains, so that choosing among them changes no feature."""
        domains = [self._read(domain, None, 0.0).result for domain in self.benchmark.domains]
        with self.graph.about(About(self.name)):
            plan = self.graph.stub(vocabulary.vocabulary, "features", Cost(5))
            return plan(domains, self.dataset.vocabulary_size, self.dataset.vocabulary_share)
