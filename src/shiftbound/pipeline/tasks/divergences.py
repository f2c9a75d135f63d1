"""Divergences. No sample given to these tasks has labels."""

from dataclasses import dataclass

import numpy as np

from shiftbound.pipeline.artifacts import Artifact, Divergence, Model, Posterior, UnlabelledSample
from shiftbound.settings.pac_bayes import Adversaries, Critics
from shiftbound.settings.schedule import Schedule


@dataclass(frozen=True)
class DivergencePerDraw(Artifact):
    divergence: list[float]


def dependent(
    model: Model,
    samples: list[UnlabelledSample],
    critics: Critics,
    held_out: bool,
    schedule: Schedule,
    seed: int,
) -> Divergence:
    from shiftbound.measures.divergence import dependent_divergence
    from shiftbound.pipeline.tasks import tensors

    source, target = map(tensors.unlabelled, samples)
    (value,) = dependent_divergence(
        tensors.network(model), source, target, schedule, seed, critics=critics, held_out=held_out
    )
    return Divergence(value)


def independent(
    template: Model,
    samples: list[UnlabelledSample],
    critics: Adversaries,
    held_out: bool,
    schedule: Schedule,
    seed: int,
) -> Divergence:
    from shiftbound.measures.divergence import independent_divergence
    from shiftbound.pipeline.tasks import tensors

    first, second = map(tensors.unlabelled, samples)
    value = independent_divergence(
        tensors.network(template), first, second, schedule, seed, critics=critics, held_out=held_out
    )
    return Divergence(value)


def on_scores(
    model: Model, samples: list[UnlabelledSample], schedule: Schedule, seed: int
) -> Divergence:
    """The model-dependent divergence of the linear heads on the model's scores (Corollary 1)."""
    from shiftbound.measures.scores import score_divergence
    from shiftbound.pipeline.tasks import tensors

    source, target = map(tensors.unlabelled, samples)
    return Divergence(score_divergence(tensors.network(model), source, target, schedule, seed))


def largest(gaps: list[Divergence | DivergencePerDraw]) -> Divergence:
    """A model and its critic are a pair of the class too, so the class's supremum is no lower."""
    return Divergence(max(float(np.max(gap.divergence)) for gap in gaps))


def monte_carlo(
    posterior: Posterior,
    samples: list[UnlabelledSample],
    count: int,
    draw_seed: int,
    device: str,
    critics: Adversaries,
    schedule: Schedule,
    seed: int,
) -> DivergencePerDraw:
    """The model-dependent divergence of each of the posterior's first draws (Eq. 16).

    `device` is here for the key, as in `gibbs.draws`.
    """
    from shiftbound.measures.divergence import dependent_divergence
    from shiftbound.pipeline.tasks import tensors

    source, target = map(tensors.unlabelled, samples)
    networks = tensors.gibbs_predictor(posterior).draws(range(count), draw_seed)
    return DivergencePerDraw(
        dependent_divergence(networks, source, target, schedule, seed, critics=critics)
    )
