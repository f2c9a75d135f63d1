"""Plan a whole study: every analysis of every dataset, then the tables, figures and page."""

from dataclasses import dataclass
from itertools import product

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.pipeline import page
from shiftbound.pipeline.analyses.common import report as common
from shiftbound.pipeline.cache.graph import About, Cost, Graph, Task, results_of
from shiftbound.pipeline.claims import ledger
from shiftbound.pipeline.planning.case import Analysis, Case
from shiftbound.pipeline.planning.families import family_of
from shiftbound.pipeline.planning.fits import Fits
from shiftbound.pipeline.planning.outputs import Output, Outputs
from shiftbound.pipeline.planning.pairs import Pair, pairs_of
from shiftbound.pipeline.planning.provider import DataProvider
from shiftbound.pipeline.planning.rows import DataRow, PairLabels, Rows, Run, SkippedRow
from shiftbound.pipeline.planning.samples import Samples
from shiftbound.pipeline.tasks.reading import domain_summary
from shiftbound.settings.analyses import ANALYSES
from shiftbound.settings.study import Study


@dataclass(frozen=True)
class Plan:
    graph: Graph
    outputs: Outputs
    page: Task[page.Page]


def plan_study(study: Study, provider: DataProvider) -> Plan:
    graph = provider.new_graph()
    outputs = Outputs(graph, Rows(), study.figures)
    own = sorted({n for dataset in study.datasets.values() for n in dataset.analyses} - {*ANALYSES})
    analyses = {name: _analysis(name) for name in [*ANALYSES, *own]}
    for name, dataset in study.datasets.items():
        chosen = {each: analyses[each] for each in dataset.analyses}
        _plan_dataset(Samples(graph, name, dataset, provider), chosen, outputs)
    if {*outputs.rows} <= {DataRow, SkippedRow}:
        label_free = sorted(name for name, each in analyses.items() if not each.needs_target_labels)
        raise InputError(
            "Nothing is left to run. Lower min_source_rows, or for targets without labels, "
            f"choose analyses from: {', '.join(label_free)}."
        )
    for analysis in analyses.values():
        analysis.report(outputs)
    common.report(outputs)
    ledger.plan(graph, outputs)
    tables, figures = [*outputs.tables.values()], [*outputs.figures.values()]
    report = graph.stub(page.page, "report", Cost(2, 1000))(
        study.study, results_of(tables), results_of(figures)
    )
    outputs.add(Output("report", (".html",), report))
    return Plan(graph, outputs, report)


def _analysis(name: str) -> Analysis:
    found = references.load(ANALYSES.get(name, name))
    if not isinstance(found, Analysis):
        raise InputError(f"analyses: {name} must be an Analysis. See docs/extending.md.")
    return found


def _plan_dataset(samples: Samples, analyses: dict[str, Analysis], outputs: Outputs) -> None:
    dataset, graph = samples.dataset, samples.graph
    pairs = [pair for pair in pairs_of(dataset) if not _skip(samples, pair, outputs.rows)]
    of_models = {name: each for name, each in analyses.items() if not each.own_networks}
    with_own_networks = {name: each for name, each in analyses.items() if each.own_networks}
    for model in dataset.models:
        _plan_cases(of_models, samples, model, pairs, outputs)
    # These take whole domains where they can, so other halves would repeat them.
    first_halves = [
        p
        for p in pairs
        if p.source.half == 0 and (p.target.half == 0 or p.scenario != "single_source")
    ]
    _plan_cases(with_own_networks, samples, dataset.proxy.network, first_halves, outputs)
    for domain, reading in sorted(samples.readings.items()):
        with graph.about(About(samples.name)):
            summary = graph.stub(domain_summary, "data")(reading.result)
        content = reading.files["path"].content
        outputs.rows.add(DataRow(samples.name, domain, content, samples.note(domain), summary))
    for domain, whole in samples.wholes.items():
        outputs.shelve("features", samples.name, domain, whole.task)


def _plan_cases(
    analyses: dict[str, Analysis], samples: Samples, model: str, pairs: list[Pair], outputs: Outputs
) -> None:
    for split_seed, seed in product(samples.dataset.split_seeds, samples.dataset.seeds):
        fits = Fits(samples, model, seed)
        with samples.graph.about(About(samples.name, (), model, split_seed, seed)):
            for pair in pairs if analyses else ():
                labels = _labels(samples, pair)
                run = Run(**vars(labels), model=model, split_seed=split_seed, seed=seed)
                case = Case(fits, pair, run, outputs)
                if not case.has_target_labels:
                    outputs.rows.unlabelled.add(run)
                for name, analysis in analyses.items():
                    if case.has_target_labels or not analysis.needs_target_labels:
                        analysis.plan(case)
                    else:
                        outputs.rows.add(SkippedRow(labels, f"'{name}' needs target labels"))


def _skip(samples: Samples, pair: Pair, rows: Rows) -> bool:
    if not samples.has_labels(pair.source):
        if samples.dataset.pairs or not any(
            samples.has_labels(p.source) for p in pairs_of(samples.dataset)
        ):
            raise InputError(
                f"datasets.{samples.name}.files: the source '{pair.source.name}' has no labels. "
                "Name their column with the key 'label'."
            )
        return True
    least = samples.dataset.min_source_rows
    if not least or (count := samples.exact_rows(pair.source)) >= least:
        return False
    reason = f"the source has {count} rows, under min_source_rows"
    rows.add(SkippedRow(_labels(samples, pair), reason))
    return True


def _labels(samples: Samples, pair: Pair) -> PairLabels:
    source, target = pair.source, pair.target
    return PairLabels(
        samples.name,
        family_of(samples.dataset, samples.provider.study),
        pair.scenario,
        source.name,
        target.name,
        source.half,
        target.half,
    )
