"""Bounds, from stored predictions. Nothing here trains, or imports torch."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from shiftbound.bounds.assembly import Bound, Predictions, Theorem, assemble, label_free_terms
from shiftbound.pipeline.artifacts import NO_LABELS, Artifact, Divergence, Draws
from shiftbound.pipeline.tasks.adaptability import Minimiser
from shiftbound.pipeline.tasks.divergences import DivergencePerDraw


@dataclass(frozen=True)
class BoundTerms(Artifact):
    """The fields of `assembly.Bound`. Those that need target labels may be None."""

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
    note: str


def bound(
    theorem: Theorem,
    source: Draws,
    target: Draws,
    minimiser: Minimiser | None,
    source_first: bool,
    divergence: Divergence | DivergencePerDraw,
    delta: float,
    certifiable: bool,
) -> BoundTerms:
    """`source_first` says which of the minimiser's two samples is the source."""
    assert source.labels is not None
    if minimiser is None or target.labels is None:
        wrong, m = source.draws != source.labels, len(target.mean)
        known = label_free_terms(wrong, divergence.divergence, source.kl, m, delta)
        unavailable: dict[str, Any] = dict.fromkeys(field.name for field in fields(Bound))
        return BoundTerms(**unavailable | known, note=NO_LABELS)
    predicted = [minimiser.on_first, minimiser.on_second]
    on_source, on_target = predicted if source_first else predicted[::-1]
    assembled = assemble(
        theorem,
        Predictions(source.labels, source.draws, source.mean, on_source),
        Predictions(target.labels, target.draws, target.mean, on_target),
        divergence.divergence,
        source.kl,
        delta,
    )
    terms = BoundTerms(**asdict(assembled), note="")
    if certifiable:
        return terms
    note = "no certificate: the checkpoint may have seen the target"
    return replace(terms, certificate=None, direct_certificate=None, note=note)
