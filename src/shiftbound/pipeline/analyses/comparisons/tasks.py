"""The terms of earlier bounds, from stored results. Nothing here trains."""

from dataclasses import dataclass

import numpy as np

from shiftbound.bounds import theorems
from shiftbound.bounds.concentration import hoeffding
from shiftbound.pipeline.artifacts import (
    Artifact,
    Divergence,
    Draws,
    Errors,
)
from shiftbound.pipeline.tasks.adaptability import Adaptability, HoldOut

_SUPPLEMENT_DRAWS = 100


@dataclass(frozen=True)
class GermainTerms(Artifact):
    source_risk: float
    divergence: float
    adaptability: float
    penalised_adaptability: float
    inequality: float
    two_classes: bool
    target_risk: float


def germain(draws: list[Draws], delta: float) -> GermainTerms:
    """`draws` are on the source and on the target."""
    from shiftbound.measures.germain import expected_disagreement, expected_joint_error

    sides = [(side.draws, np.asarray(side.labels)) for side in draws]
    source_risk, target_risk = (float(np.mean(predicted != labels)) for predicted, labels in sides)
    disagreements = [expected_disagreement(predicted) for predicted, _ in sides]
    joint_errors = [expected_joint_error(*side) for side in sides]
    divergence, adaptability = (
        abs(first - second) for first, second in (disagreements, joint_errors)
    )
    classes = np.unique(np.concatenate([array.ravel() for side in sides for array in side]))
    return GermainTerms(
        source_risk,
        divergence,
        adaptability,
        penalised_adaptability=adaptability + 2 * hoeffding(_SUPPLEMENT_DRAWS, delta),
        inequality=theorems.germain_bound(source_risk, divergence, adaptability),
        two_classes=len(classes) <= 2,
        target_risk=target_risk,
    )


def population_adaptability(hold_out: HoldOut, delta: float) -> Adaptability:
    (first, second), (first_rows, second_rows) = hold_out.errors, hold_out.rows
    return Adaptability(
        theorems.population_adaptability(first, first_rows, second, second_rows, delta)
    )


@dataclass(frozen=True)
class UniformBound(Artifact):
    source_error: float
    divergence: float
    adaptability: float
    complexity: float
    bound: float
    vc_dimension: int
    m: int
    target_error: float | None


def theorem1(
    errors: Errors, hold_out: HoldOut, divergence: Divergence, delta: float
) -> UniformBound:
    """For a linear model of two classes, whose VC dimension is one class's parameter count."""
    vc_dimension, m = hold_out.parameters // 2, min(errors.source_rows, errors.target_rows)
    terms = (
        errors.source_error,
        divergence.divergence,
        population_adaptability(hold_out, delta).adaptability,
        theorems.uniform_complexity(vc_dimension, m, delta),
    )
    return UniformBound(*terms, sum(terms), vc_dimension, m, errors.target_error)
