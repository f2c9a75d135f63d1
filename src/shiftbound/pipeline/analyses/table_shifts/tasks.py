"""Make a table's cases, run an estimator on them without their labels, and score it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from shiftbound._support import references
from shiftbound._support.errors import NotAligned
from shiftbound.pipeline.artifacts import Array, Artifact

if TYPE_CHECKING:
    import pandas as pd

    from shiftbound.estimators.evidence import Evidence

_SOURCE_ROWS, _TRAINING_SHARE, _FEW_ROWS, _ENOUGH_UNUSED = 3000, 0.6, 50, 800
_MODELS = ("logistic", "forest")
_ERRORS = ("estimate", "lower", "upper")
_METRICS = ("recall", "f1", "roc_auc")


@dataclass(frozen=True)
class TableCases(Artifact):
    """Arrays are named `<side>.features` and `<side>.<model>`. A side is `source` or a number."""

    arrays: dict[str, Array]
    source_labels: Array
    classes: int
    kinds: list[str]
    targets: list[str]
    source_rows: list[int]
    """How many of the source's first rows each target is compared with."""
    target_labels: dict[str, Array]


@dataclass(frozen=True)
class TableEstimates(Artifact):
    """For each target and then each model."""

    found: list[dict[str, float | None]]


@dataclass(frozen=True)
class ScoredCases(Artifact):
    kind: list[str]
    target: list[str]
    model: list[str]
    source_error: list[float]
    target_error: list[float]
    estimate: list[float | None]
    """None if no check model aligned the domains."""
    lower: list[float | None]
    upper: list[float | None]
    recall_error: list[float | None]
    f1_error: list[float | None]
    roc_auc_error: list[float | None]
    note: list[str]


def table_cases(path: Path, domain_column: str, label: str, seed: int) -> TableCases:
    """Two models train on 60% of at most 3,000 rows of the first domain; the rest is the source."""
    from shiftbound.data.classes import classes_in
    from shiftbound.data.inputs.own_files import read_own
    from shiftbound.data.inputs.schema import Schema
    from shiftbound.features.feature_map import FeatureMap
    from shiftbound.pipeline.analyses.table_shifts import shifts

    table, generator = read_own(path).table, np.random.default_rng(seed)
    domain, label = (str(table.find(name, (), "the config")) for name in (domain_column, label))
    classes, domains = classes_in(table.needed(label), table.where(label)), table.needed(domain)
    labels = classes.complete_indices(table.frame[label], table.where(label))
    rows = Schema.of(table).only({*table.frame.columns} - {domain, label}).settle(table)[0]

    first = generator.permutation(np.flatnonzero(domains == domains.iloc[0]))
    used = min(len(first), _SOURCE_ROWS)
    train, source, unused = np.split(first, [round(_TRAINING_SHARE * used), used])
    # Without enough unused rows, the made shifts take half of the source's.
    kept = len(source) if len(unused) >= _ENOUGH_UNUSED else len(source) // 2
    unused = np.concatenate([source[kept:], unused])
    natural = [*shifts.natural_targets(rows, labels, domains, generator)]
    made = shifts.made_targets(rows.iloc[unused], labels[unused], generator)
    cases = [(target, len(source)) for target in natural] + [(target, kept) for target in made]
    cases += [(replace(target, kind="few_source_rows"), _FEW_ROWS) for target in natural[:2]]

    sides = {"source": rows.iloc[source]} | {str(i): case[0].rows for i, case in enumerate(cases)}
    features = FeatureMap(sides["source"])
    arrays = {f"{name}.features": features(side) for name, side in sides.items()}
    arrays |= _predictions(rows.iloc[train], labels[train], len(classes.names), sides, seed)
    return TableCases(
        arrays,
        labels[source],
        len(classes.names),
        [target.kind for target, _ in cases],
        [target.name for target, _ in cases],
        [size for _, size in cases],
        {str(i): target.labels for i, (target, _) in enumerate(cases)},
    )


def without_target_labels(cases: TableCases) -> TableCases:
    return replace(cases, target_labels={})


def evidence_of(cases: TableCases) -> Iterator[Evidence]:
    """For each target and then each model."""
    from shiftbound.estimators.evidence import Evidence, Outputs, Shift, Source

    arrays = cases.arrays
    sources = {
        size: (
            Source(cases.source_labels[:size], cases.classes, arrays["source.features"][:size]),
            {model: Outputs.of(arrays[f"source.{model}"][:size]) for model in _MODELS},
        )
        for size in {*cases.source_rows}
    }
    for side, size in enumerate(cases.source_rows):
        source, on_source = sources[size]
        shift = Shift(source, arrays[f"{side}.features"])
        for model in _MODELS:
            yield Evidence(shift, on_source[model], Outputs.of(arrays[f"{side}.{model}"]))


def estimate_cases(cases: TableCases, estimator: str, delta: float, seed: int) -> TableEstimates:
    found = []
    for evidence in evidence_of(cases):
        try:
            finding = references.load(estimator)(evidence, delta, seed)
        except NotAligned:
            found.append(dict.fromkeys((*_ERRORS, *_METRICS)))
            continue
        numbers = {"estimate": finding.error, "lower": finding.lower, "upper": finding.upper}
        found.append(
            {name: v if v is None else float(np.clip(v, 0, 1)) for name, v in numbers.items()}
            | _metrics(finding.label_probabilities, evidence.on_target.probabilities)
        )
    return TableEstimates(found)


def score_cases(cases: TableCases, estimates: TableEstimates) -> ScoredCases:
    rows: list[dict[str, Any]] = []
    for place, found in enumerate(estimates.found):
        side, model = place // len(_MODELS), _MODELS[place % len(_MODELS)]
        scores, labels = cases.arrays[f"{side}.{model}"], cases.target_labels[str(side)]
        wrong = cases.arrays[f"source.{model}"].argmax(1) != cases.source_labels
        row: dict[str, Any] = {
            "kind": cases.kinds[side],
            "target": cases.targets[side],
            "model": model,
            "source_error": float(wrong[: cases.source_rows[side]].mean()),
            "target_error": float(np.mean(scores.argmax(1) != labels)),
        }
        row |= {name: found[name] for name in _ERRORS}
        for name, true in _metrics(np.eye(cases.classes)[labels], scores).items():
            estimate = found[name]
            row[f"{name}_error"] = None if true is None or estimate is None else estimate - true
        rows.append(row | {"note": "blanks are not available" if None in row.values() else ""})
    columns: dict[str, Any] = {name: [row[name] for row in rows] for name in rows[0]}
    return ScoredCases(**columns)


def _predictions(
    rows: pd.DataFrame, labels: Array, classes: int, sides: dict[str, pd.DataFrame], seed: int
) -> dict[str, Array]:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    from shiftbound.features.feature_map import FeatureMap

    features, found = FeatureMap(rows), {}
    models = LogisticRegression(max_iter=1000), RandomForestClassifier(50, random_state=seed)
    for name, model in zip(_MODELS, models, strict=True):
        model.fit(features(rows), labels)
        for side, new in sides.items():
            found[f"{side}.{name}"] = scores = np.zeros((len(new), classes))
            scores[:, model.classes_] = model.predict_proba(features(new))
    return found


def _metrics(chances: Array | None, scores: Array) -> dict[str, float | None]:
    from shiftbound.estimators.metrics import expected_auc, expected_confusion, expected_metrics

    if chances is None:
        return dict.fromkeys(_METRICS)
    confusion = expected_confusion(chances, scores.argmax(1))
    values = expected_metrics(confusion, expected_auc(chances, scores))
    return {name: None if np.isnan(values[name]) else values[name] for name in _METRICS}
