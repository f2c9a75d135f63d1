"""Adapted posteriors, and two numbers by which to choose among them without target labels."""

from dataclasses import dataclass
from typing import Any

from shiftbound._support import references
from shiftbound.bounds.assembly import Sweep, label_free_terms
from shiftbound.pipeline.artifacts import (
    Artifact,
    Divergence,
    Draws,
    Model,
    Posterior,
    Sample,
    UnlabelledSample,
)
from shiftbound.settings.schedule import Schedule


@dataclass(frozen=True)
class Criterion(Artifact):
    estimate: float
    """Lower is better."""


def dann_posterior(
    prior: Model,
    source: Sample,
    target: UnlabelledSample,
    prior_sd: float,
    damping: float,
    penalty: str | None,
    options: dict[str, Any],
    delta: float,
    schedule: Schedule,
    seed: int,
) -> Posterior:
    from shiftbound.pipeline.tasks import tensors
    from shiftbound.training.gibbs_dann import train_dann_posterior

    centre, samples = tensors.network(prior), (tensors.labelled(source), tensors.unlabelled(target))
    own = references.load(penalty) if penalty else None
    trained = train_dann_posterior(
        centre, *samples, prior_sd, damping, delta, schedule, seed, own, options
    )
    return tensors.as_posterior(trained, prior)


def held_out_source_error(model: Model, validation: Sample) -> Criterion:
    from shiftbound.measures.risk import risk
    from shiftbound.pipeline.tasks import tensors

    return Criterion(risk(tensors.network(model), tensors.labelled(validation)))


def sum_of_label_free_terms(
    source: Draws, target: UnlabelledSample, divergence: Divergence, delta: float, priors: int
) -> Criterion:
    """Theorem 6 without adaptability and flatness, which need target labels."""
    wrong, rows = source.draws != source.labels, len(target.inputs)
    terms = label_free_terms(wrong, divergence.divergence, source.kl, rows, delta, Sweep(priors))
    return Criterion(terms.source_risk + terms.divergence + terms.complexity)
