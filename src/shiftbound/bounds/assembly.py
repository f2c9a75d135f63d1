"""Bounds and certificates, term by term, from the predictions of posterior draws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shiftbound.bounds import theorems
from shiftbound.bounds.concentration import hoeffding

Theorem = Literal["thm2", "thm6", "cor1"]


@dataclass(frozen=True)
class Predictions:
    """The classes given to the rows of one sample."""

    labels: NDArray[Any]
    draws: NDArray[Any]
    """By each posterior draw, as (draws, rows)."""
    mean: NDArray[Any]
    """By the posterior's mean network."""
    minimiser: NDArray[Any]
    """By the adaptability minimiser."""

    def risk(self, predicted: NDArray[Any]) -> float:
        return float(np.mean(predicted != self.labels))

    @property
    def flatness(self) -> float:
        return abs(self.risk(self.draws) - self.risk(self.mean))


@dataclass(frozen=True)
class Bound:
    """Risks are Gibbs risks, on the samples, over `draws` draws."""

    source_risk: float
    divergence: float
    adaptability: float
    flatness: float
    kl: float
    m: int
    draws: int
    delta: float
    complexity: float
    bound: float
    """The theorem as printed: an estimate, since a trained critic can fall short."""
    certified_divergence: float
    """The divergence, raised until the triangle inequality holds on the samples."""
    certificate: float
    """A guarantee, from the theorem's terms. It needs target labels."""
    direct_certificate: float
    """The same guarantee from the target risk itself, which is never looser."""
    target_risk: float


def assemble(
    theorem: Theorem,
    source: Predictions,
    target: Predictions,
    divergence: float | Sequence[float],
    kl: float,
    delta: float = 0.05,
) -> Bound:
    """Fill in a theorem. One divergence for each of the first draws gives Eq. 16."""
    m = len(target.labels)
    terms = label_free_terms(source.draws != source.labels, divergence, kl, m, delta)
    draws, source_risk = terms["draws"], terms["source_risk"]
    source, target = (replace(side, draws=side.draws[:draws]) for side in (source, target))
    per_draw = theorem == "thm2"
    flatness = 0.0 if per_draw else source.flatness + target.flatness
    certified = float(np.maximum(divergence, minimiser_gap(source, target, per_draw)).mean())
    adaptability = source.risk(source.minimiser) + target.risk(target.minimiser)
    target_risk = target.risk(target.draws)
    empirical = flatness + adaptability + source_risk + certified
    return Bound(
        **terms,
        adaptability=adaptability,
        flatness=flatness,
        bound=theorems.adaptation_bound(
            source_risk, terms["divergence"], adaptability, kl, m, delta, flatness
        ),
        certified_divergence=certified,
        certificate=theorems.certificate(empirical, draws, kl, m, delta),
        direct_certificate=theorems.certificate(target_risk, draws, kl, m, delta),
        target_risk=target_risk,
    )


def label_free_terms(
    wrong_on_source: NDArray[Any],
    divergence: float | Sequence[float],
    kl: float,
    m: int,
    delta: float,
) -> dict[str, Any]:
    """The fields of `Bound` that need no target labels, from each draw's source mistakes."""
    values = np.asarray(divergence, float)
    draws = len(values) if values.ndim else len(wrong_on_source)
    return {
        "source_risk": float(wrong_on_source[:draws].mean()),
        "divergence": float(values.mean()) + (hoeffding(draws, delta) if values.ndim else 0),
        "kl": kl,
        "m": m,
        "draws": draws,
        "delta": delta,
        "complexity": theorems.complexity(kl, m, delta),
    }


def minimiser_gap(source: Predictions, target: Predictions, per_draw: bool) -> NDArray[np.float64]:
    """The divergence attained with the adaptability minimiser as the critic."""
    on_source, on_target = (
        np.mean((side.draws if per_draw else side.mean) != side.minimiser, axis=-1)
        for side in (source, target)
    )
    return np.asarray(np.abs(on_target - on_source))
