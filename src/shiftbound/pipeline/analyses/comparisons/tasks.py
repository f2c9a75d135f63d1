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
    Predictions,
)
from shiftbound.pipeline.tasks.adaptability import Adaptability, HoldOut, Minimiser

_SUPPLEMENT_DRAWS = 100


@dataclass(frozen=True)
class GermainTerms(Artifact):
    source_risk: float
    divergence: float
    adaptability: float
    penalised_adaptability: float
    inequality: float | None
    two_classes: bool
    target_risk: float
    note: str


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
    two_classes = len(classes) <= 2
    inequality = theorems.germain_bound(source_risk, divergence, adaptability)
    return GermainTerms(
        source_risk,
        divergence,
        adaptability,
        penalised_adaptability=adaptability + 2 * hoeffding(_SUPPLEMENT_DRAWS, delta),
        inequality=inequality if two_classes else None,
        two_classes=two_classes,
        target_risk=target_risk,
        note="" if two_classes else "the inequality holds for two classes only",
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
    errors: Errors,
    hold_out: HoldOut,
    divergence: Divergence,
    predictions: list[Predictions],
    minimiser: Minimiser,
    delta: float,
) -> UniformBound:
    """For a linear model of two classes, whose VC dimension is one class's parameter count.

    `predictions` are the model's, on the minimiser's two samples. The divergence and the
    adaptability are at least what the minimiser gives, so the sum cannot fall below the error.
    """
    vc_dimension, m = hold_out.parameters // 2, min(errors.source_rows, errors.target_rows)
    first, second = (
        float(np.mean(own.probabilities.argmax(1) != other))
        for own, other in zip(predictions, (minimiser.on_first, minimiser.on_second), strict=True)
    )
    # The hold-out bound and uniform convergence can each fail, so each gets half of delta.
    terms = (
        errors.source_error,
        max(divergence.divergence, abs(first - second)),
        max(population_adaptability(hold_out, delta / 2).adaptability, minimiser.adaptability),
        theorems.uniform_complexity(vc_dimension, m, delta / 2),
    )
    return UniformBound(*terms, sum(terms), vc_dimension, m, errors.target_error)
