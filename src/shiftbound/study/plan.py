"""Plan a whole study."""

from collections.abc import Sequence
from itertools import product
from typing import Any, get_args

from shiftbound._support.errors import InputError
from shiftbound.settings.study import ModelAnalysis, ProxyAnalysis, Study
from shiftbound.study.graph import Cost, Graph, Task
from shiftbound.study.pairs import Pair, pairs_of
from shiftbound.study.plan_analyses import PairAnalyses
from shiftbound.study.plan_fits import Fits
from shiftbound.study.plan_proxy import ProxyAnalyses
from shiftbound.study.plan_samples import Samples, Supplies
from shiftbound.study.records import Records

_LABEL_FREE = ("bounds", "divergences", "estimates")
"""The analyses that have something to say of a target without labels."""


def plan_study(study: Study, supplies: Supplies) -> tuple[Graph, Task]:
    """All the study's tasks, and the last of them: its report."""
    graph, records = Graph(), Records()
    for name, dataset in study.datasets.items():
        _plan_dataset(Samples(graph, name, dataset, supplies), records)
    if all(entry["table"] in ("data", "skipped") for entry in records.entries):
        raise InputError(
            "Nothing is left to run. Lower min_source_rows, or for targets without labels, "
            f"choose analyses from: {', '.join(_LABEL_FREE)}."
        )
    rows = graph.add("report", "collecting:collect", records=records.entries, results=records.tasks)
    cost = Cost(30 + len(records.entries) / 500, len(records.entries) / 50)
    report = graph.add(
        "report", "reporting:report", cost, rows=rows, study=study.study, dpi=study.figures.dpi
    )
    return graph, report


def _plan_dataset(samples: Samples, records: Records) -> None:
    dataset = samples.dataset
    pairs = [pair for pair in pairs_of(dataset) if not _skip(samples, pair, records)]
    of_models = [name for name in dataset.analyses if name in get_args(ModelAnalysis)]
    of_proxies = [name for name in dataset.analyses if name in get_args(ProxyAnalysis)]
    for model in dataset.models if of_models else ():
        _plan_runs(PairAnalyses, of_models, samples, model, pairs, records)
    if of_proxies:
        # These take whole domains where they can, so other halves would repeat them.
        first_halves = [
            p
            for p in pairs
            if p.source.half == 0 and (p.target.half == 0 or p.scenario != "single_source")
        ]
        _plan_runs(ProxyAnalyses, of_proxies, samples, dataset.proxy.network, first_halves, records)
    for domain, reading in sorted(samples.readings.items()):
        labels = {
            "dataset": samples.name,
            "domain": domain,
            "digest": reading.files["path"].content,
            "note": dataset.note,
        }
        records.add(
            "data", labels, samples.graph.add(None, "collecting:domain_facts", domain=reading)
        )


def _plan_runs(
    planner: type[PairAnalyses | ProxyAnalyses],
    analyses: Sequence[str],
    samples: Samples,
    model: str,
    pairs: list[Pair],
    records: Records,
) -> None:
    for split_seed, seed in product(samples.dataset.split_seeds, samples.dataset.seeds):
        fits, run = (
            Fits(samples, model, seed),
            {"model": model, "split_seed": split_seed, "seed": seed},
        )
        with samples.graph.grouped(samples.name, *run.values()):
            for pair in pairs:
                planned = planner(fits, pair, split_seed, records, _labels(samples, pair) | run)
                for analysis in analyses:
                    if analysis in _LABEL_FREE or samples.has_labels(pair.target):
                        getattr(planned, analysis)()
                    else:
                        reason = f"'{analysis}' needs target labels"
                        records.add("skipped", _labels(samples, pair) | {"reason": reason})


def _skip(samples: Samples, pair: Pair, records: Records) -> bool:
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
    if not least or (rows := samples.exact_rows(pair.source)) >= least:
        return False
    reason = f"the source has {rows} rows, under min_source_rows"
    records.add("skipped", _labels(samples, pair) | {"reason": reason})
    return True


def _labels(samples: Samples, pair: Pair) -> dict[str, Any]:
    return {
        "dataset": samples.name,
        "family": samples.benchmark.family,
        "scenario": pair.scenario,
        "source": pair.source.name,
        "target": pair.target.name,
        "source_half": pair.source.half,
        "target_half": pair.target.half,
    }
