"""Bounds, from stored predictions. Nothing here trains, or imports torch."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from shiftbound.bounds.assembly import (
    Predictions,
    Sweep,
    Theorem,
    assemble,
    label_free_terms,
)
from shiftbound.bounds.binomial import binomial_upper
from shiftbound.bounds.repeats import repeated_rows
from shiftbound.pipeline.artifacts import (
    NO_LABELS,
    Array,
    Artifact,
    Divergence,
    Draws,
    UnlabelledSample,
)
from shiftbound.pipeline.tasks.adaptability import Minimiser
from shiftbound.pipeline.tasks.divergences import DivergencePerDraw
from shiftbound.pipeline.tasks.gibbs import FreshDraws

REPEATS = "repeat a source row or an earlier target row, and count as mistakes in the certificates"


@dataclass(frozen=True)
class BoundTerms(Artifact):
    """The fields of `assembly.Bound`, and one more certificate. `note` explains each None."""

    source_risk: float
    divergence: float
    adaptability: float | None
    flatness: float | None
    kl: float
    m: int
    draws: int
    delta: float
    complexity: float
    bound: float | None
    certified_divergence: float | None
    certificate: float | None
    direct_certificate: float | None
    target_risk: float | None
    test_set_certificate: float | None
    critic_divergence: float
    hoeffding: float
    draws_delta: float
    note: str


@dataclass(frozen=True)
class Repeats(Artifact):
    repeated: Array
    """Marks the target rows that may be copies."""


def repeats(source: UnlabelledSample, target: UnlabelledSample) -> Repeats:
    return Repeats(repeated_rows(source.inputs, target.inputs))


def bound(
    theorem: Theorem,
    source: Draws,
    target: Draws,
    minimiser: Minimiser | None,
    source_first: bool,
    divergence: Divergence | DivergencePerDraw,
    fresh: FreshDraws | None,
    repeats: Repeats | None,
    delta: float,
    priors: int,
    posteriors: int,
    obstacle: str,
) -> BoundTerms:
    """`source_first` says which of the minimiser's two samples is the source.

    `fresh` is given for a posterior that never saw the target. `obstacle` is the reason, if there
    is one, why no certificate holds.
    """
    assert source.labels is not None
    sweep, gap = Sweep(priors, posteriors), divergence.divergence
    unavailable: dict[str, Any] = dict.fromkeys(field.name for field in fields(BoundTerms))
    unavailable |= {"restarts": 0}
    if minimiser is None or target.labels is None:
        wrong, m = source.draws != source.labels, len(target.mean)
        known = label_free_terms(wrong, gap, source.kl, m, delta, sweep)
        return replace(BoundTerms(**unavailable | vars(known)), note=NO_LABELS)

    predicted = [minimiser.on_first, minimiser.on_second]
    on_source, on_target = predicted if source_first else predicted[::-1]
    repeated = repeats.repeated if repeats else np.zeros(len(target.labels), bool)
    assembled = assemble(
        theorem,
        Predictions(source.labels, source.draws, source.mean, on_source),
        Predictions(target.labels, target.draws, target.mean, on_target),
        gap,
        source.kl,
        delta,
        sweep=sweep,
        repeated=repeated,
    )
    terms = BoundTerms(**unavailable | vars(assembled))
    if repeated.all():
        obstacle = "every target row repeats a source row (see bounds.repeats_are_chance)"
    if obstacle:
        note = f"no certificate: {obstacle}"
        return replace(terms, certificate=None, direct_certificate=None, note=note)

    notes = [f"{repeated.sum()} target rows {REPEATS}"] if repeated.any() else []
    if fresh:
        mistakes = int(np.sum((fresh.predicted != target.labels) | repeated))
        terms = replace(terms, test_set_certificate=binomial_upper(mistakes, terms.m, delta))
    else:
        notes.append("no test-set certificate: the posterior trained on the target")
    return replace(terms, note="; ".join(notes))
