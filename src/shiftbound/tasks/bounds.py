"""Bounds, from stored predictions. Nothing here trains, or imports torch."""

from dataclasses import asdict, fields

import numpy as np

from shiftbound.bounds import theorems
from shiftbound.bounds.assembly import Bound, Predictions, Theorem, assemble, label_free_terms
from shiftbound.bounds.concentration import hoeffding
from shiftbound.measures.germain import expected_disagreement, expected_joint_error
from shiftbound.study.result import Result
from shiftbound.tasks.sampling import NO_LABELS

_SUPPLEMENT_DRAWS = 100


def bound(
    theorem: Theorem,
    draws: list[Result],
    minimiser: Result | None,
    positions: list[int],
    divergence: Result,
    delta: float,
    certifiable: bool,
) -> Result:
    """`draws` are on source and target; `positions` are theirs in the minimiser's result."""
    value, kl = divergence.values["row"]["divergence"], draws[0].values["kl"]
    if minimiser is None:
        wrong, m = (
            draws[0].arrays["draws"] != draws[0].arrays["labels"],
            len(draws[1].arrays["mean"]),
        )
        unavailable = dict.fromkeys(field.name for field in fields(Bound))
        return Result(
            row=unavailable | label_free_terms(wrong, value, kl, m, delta) | {"note": NO_LABELS}
        )
    source, target = (
        Predictions(**side.arrays, minimiser=minimiser.arrays[str(position)])
        for side, position in zip(draws, positions, strict=True)
    )
    row = asdict(assemble(theorem, source, target, value, kl, delta)) | {"note": ""}
    if not certifiable:
        note = "no certificate: the checkpoint may have seen the target"
        row |= {"certificate": None, "direct_certificate": None, "note": note}
    return Result(row=row)


def germain(draws: list[Result], delta: float) -> Result:
    sides = [(side.arrays["draws"], side.arrays["labels"]) for side in draws]
    source_risk, target_risk = (float(np.mean(predicted != labels)) for predicted, labels in sides)
    disagreements = [expected_disagreement(predicted) for predicted, _ in sides]
    joint_errors = [expected_joint_error(*side) for side in sides]
    divergence, adaptability = (
        abs(first - second) for first, second in (disagreements, joint_errors)
    )
    row = {
        "source_risk": source_risk,
        "divergence": divergence,
        "adaptability": adaptability,
        "penalised_adaptability": adaptability + 2 * hoeffding(_SUPPLEMENT_DRAWS, delta),
        "inequality": theorems.germain_bound(source_risk, divergence, adaptability),
        "two_classes": len(np.unique(np.concatenate([a.ravel() for side in sides for a in side])))
        <= 2,
        "target_risk": target_risk,
    }
    return Result(row=row)


def population_adaptability(hold_out: Result, delta: float) -> Result:
    (first, second), (first_rows, second_rows) = hold_out.values["errors"], hold_out.values["rows"]
    upper = theorems.population_adaptability(first, first_rows, second, second_rows, delta)
    return Result(row={"adaptability": upper})


def theorem1(errors: Result, hold_out: Result, divergence: Result, delta: float) -> Result:
    """For a linear model of two classes, whose VC dimension is one class's parameter count."""
    if hold_out.values["class_count"] != 2:
        return Result(row=None)
    measured, vc_dimension = errors.values["row"], hold_out.values["parameters"] // 2
    m = min(measured["source_rows"], measured["target_rows"])
    terms = {
        "source_error": measured["source_error"],
        "divergence": divergence.values["row"]["divergence"],
        "adaptability": population_adaptability(hold_out, delta).values["row"]["adaptability"],
        "complexity": theorems.uniform_complexity(vc_dimension, m, delta),
    }
    facts = {"vc_dimension": vc_dimension, "m": m, "target_error": measured["target_error"]}
    return Result(row=terms | {"bound": sum(terms.values())} | facts)
