"""From a checked source and target to the `Estimate` that the user gets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shiftbound.estimators.evidence import Array, Evidence
from shiftbound.estimators.metrics import class_metrics, expected_metrics
from shiftbound.evaluation.assessment import Assessment
from shiftbound.evaluation.assessor import MIN_TARGET_ROWS, Assessor, Target
from shiftbound.evaluation.audit.clues import Clues
from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.groups import Group, Grouping, assess_groups
from shiftbound.evaluation.shift import InputShift, looks_memorised
from shiftbound.evaluation.target_labels import label_indices, with_target_labels

_UNSEEN_CHANGE = "A change in how rows are labelled, with the same inputs, cannot be seen."
_MEMORISED = (
    "Warning: the model is far surer of the source than of a target whose features are alike, as "
    "it is of rows that it was trained on. If it has seen the source, the estimate is too low."
)


def sum_up(
    assessor: Assessor,
    target: Target,
    method: str,
    delta: float,
    labels: pd.Series | None = None,
    grouping: Grouping | None = None,
) -> Estimate:
    """`labels` are indexed by position in the target."""
    notes, classes = [*assessor.notes, *target.notes], target.outputs.classes
    found, evidence = assessor.assess(target, method, delta)
    shift = input_shift(assessor, target, evidence)
    found = replace(found, assumptions=f"{found.assumptions} {_UNSEEN_CHANGE}")
    if looks_memorised(evidence, shift):
        assumptions, upper = f"{_MEMORISED} {found.assumptions}", found.upper and 1.0
        found = replace(found, assumptions=assumptions, upper=upper, needs_labels=True)
    if labels is not None:
        indices, remarks = label_indices(labels, classes)
        notes += remarks or ["None of the target's rows has a label."] * indices.empty
        if len(indices):
            found = with_target_labels(found, indices.index.to_numpy(), indices.to_numpy(), delta)

    def described(found: Assessment, source_rows: Array | None = None) -> Estimate:
        wrong = assessor.wrong[assessor.rows if source_rows is None else source_rows]
        return _estimate(found, method, delta, wrong, classes.names, assessor.has_scores)

    clues = Clues(target, assessor.encoder(target))
    whole = replace(described(found), shift=shift, notes=tuple(notes), clues=clues)
    if grouping is None:
        return whole
    groups, remarks = assess_groups(assessor, target, grouping, method, delta)
    by_group = {g.key: described(g.found, g.like_rows) for g in groups if g.found is not None}
    return replace(
        whole,
        groups=_group_table(groups, by_group).rename_axis(grouping.name),
        by_group=by_group,
        group_row_risk=_group_row_risk(groups, found.row_risk),
        notes=(*notes, *remarks),
    )


def input_shift(assessor: Assessor, target: Target, evidence: Evidence) -> InputShift:
    encoder = assessor.encoder(target)
    origins = [assessor.features.given_name(name) for name in encoder.origins] if encoder else []
    return InputShift.of(evidence, origins, target.outputs.classes.names)


def _estimate(
    found: Assessment,
    method: str,
    delta: float,
    wrong_on_source: Array,
    classes: Sequence[Any],
    has_scores: bool,
) -> Estimate:
    metrics, confusion, per_class = {"accuracy": 1 - found.error}, None, None
    if found.confusion is not None:
        auc, names = found.auc if has_scores else None, pd.Index(classes)
        metrics = expected_metrics(found.confusion, auc)
        confusion = pd.DataFrame(found.confusion, names.rename("label"), names.rename("decision"))
        columns = class_metrics(found.confusion) | ({} if auc is None else {"roc_auc": auc})
        per_class = pd.DataFrame(columns | {"rows": found.confusion.sum(1)}, names.rename("class"))
    has_interval = found.is_proved and found.lower is not None and found.upper is not None
    return Estimate(
        method=method,
        error=found.error,
        upper=found.upper,
        row_risk=found.row_risk,
        assumptions=found.assumptions,
        delta=delta,
        source_error=float(wrong_on_source.mean()),
        source_rows=len(wrong_on_source),
        target_rows=len(found.decisions),
        interval=(found.lower, found.upper) if has_interval else None,  # type: ignore[arg-type]
        lower=found.lower,
        needs_labels=found.needs_labels,
        classes=tuple(classes),
        decisions=found.decisions,
        label_probabilities=found.label_probabilities,
        metrics=metrics,
        confusion=confusion,
        per_class=per_class,
    )


def _group_table(groups: list[Group], by_group: dict[Any, Estimate]) -> pd.DataFrame:
    rows = []
    for group in groups:
        row: dict[str, Any] = {"rows": len(group.rows), "error": np.nan, "upper": np.nan}
        if (found := by_group.get(group.key)) is None:
            rows.append(row | {"note": f"under {MIN_TARGET_ROWS} rows"})
            continue
        row |= {"error": found.error, "upper": found.upper}
        row["note"] = "no upper bound" if found.upper is None else ""
        row |= {"lower": found.lower, "source_error": found.source_error}
        row["compared_with"] = "whole source" if group.like_rows is None else "like rows"
        rows.append(row | {name: v for name, v in found.metrics.items() if name != "accuracy"})
    table = pd.DataFrame(rows, [group.key for group in groups])
    return table.astype({name: float for name in ("upper", "lower") if name in table})


def _group_row_risk(groups: list[Group], overall: Array | None) -> Array | None:
    if overall is None:
        return None
    risk = overall.copy()
    for group in groups:
        if group.found is not None:
            risk[group.rows] = group.found.row_risk
    return risk
