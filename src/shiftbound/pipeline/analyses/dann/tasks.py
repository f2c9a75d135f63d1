"""Posteriors trained by DANN."""

from shiftbound._support import references
from shiftbound.pipeline.artifacts import Model, Posterior, Sample, UnlabelledSample
from shiftbound.settings.schedule import Schedule


def dann_posterior(
    prior: Model,
    source: Sample,
    target: UnlabelledSample,
    prior_sd: float,
    damping: float,
    penalty: str | None,
    delta: float,
    schedule: Schedule,
    seed: int,
) -> Posterior:
    from shiftbound.pipeline.tasks import tensors
    from shiftbound.training.gibbs_dann import train_dann_posterior

    centre, samples = tensors.network(prior), (tensors.labelled(source), tensors.unlabelled(target))
    own = references.load(penalty) if penalty else None
    trained = train_dann_posterior(centre, *samples, prior_sd, damping, delta, schedule, seed, own)
    return tensors.as_posterior(trained, prior)
