"""Posteriors, and the predictions of their draws."""

from shiftbound.measures.risk import predict, predict_draws
from shiftbound.settings.schedule import Schedule
from shiftbound.study.result import Result
from shiftbound.tasks.packing import (
    labelled,
    pack_posterior,
    unlabelled,
    unpack_model,
    unpack_posterior,
)
from shiftbound.training.gibbs import train_posterior


def posterior(
    prior: Result,
    source: Result,
    prior_sd: float,
    delta: float,
    schedule: Schedule,
    seed: int,
    device: str,
) -> Result:
    centre, rows = unpack_model(prior, device), labelled(source, device)
    return pack_posterior(train_posterior(centre, rows, prior_sd, delta, schedule, seed), prior)


def draws(posterior: Result, sample: Result, count: int, seed: int, device: str) -> Result:
    """Every draw's predictions are kept, so that no bound needs to draw again."""
    gibbs, inputs = unpack_posterior(posterior, device), unlabelled(sample, device).inputs
    arrays = {
        "draws": predict_draws(gibbs, inputs, count, seed),
        "mean": predict(gibbs.mean, inputs)[0].cpu().numpy(),
    }
    labels = {name: array for name, array in sample.arrays.items() if name == "labels"}
    return Result(arrays | labels, kl=gibbs.kl)
