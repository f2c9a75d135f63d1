"""Posteriors trained by DANN."""

from shiftbound._support import references
from shiftbound.settings.schedule import Schedule
from shiftbound.study.result import Result
from shiftbound.tasks.packing import labelled, pack_posterior, unlabelled, unpack_model
from shiftbound.training.gibbs_dann import train_dann_posterior


def dann_posterior(
    prior: Result,
    source: Result,
    target: Result,
    prior_sd: float,
    damping: float,
    penalty: str | None,
    delta: float,
    schedule: Schedule,
    seed: int,
    device: str,
) -> Result:
    samples = labelled(source, device), unlabelled(target, device)
    centre = unpack_model(prior, device)
    own = references.load(penalty) if penalty else None
    trained = train_dann_posterior(centre, *samples, prior_sd, damping, delta, schedule, seed, own)
    return pack_posterior(trained, prior)
