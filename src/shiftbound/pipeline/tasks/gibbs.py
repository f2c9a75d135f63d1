"""Posteriors, and the predictions of their draws."""

from dataclasses import dataclass

from shiftbound.pipeline.artifacts import (
    Array,
    Artifact,
    Draws,
    Model,
    Posterior,
    Sample,
    UnlabelledSample,
)
from shiftbound.settings.schedule import Schedule


@dataclass(frozen=True)
class FreshDraws(Artifact):
    predicted: Array
    """The class of each row, from a draw of its own."""


def posterior(
    prior: Model, source: Sample, prior_sd: float, delta: float, schedule: Schedule, seed: int
) -> Posterior:
    from shiftbound.pipeline.tasks import tensors
    from shiftbound.training.gibbs import train_posterior

    centre, rows = tensors.network(prior), tensors.labelled(source)
    trained = train_posterior(centre, rows, prior_sd, delta, schedule, seed)
    return tensors.as_posterior(trained, prior)


def draws(posterior: Posterior, sample: Sample, count: int, seed: int) -> Draws:
    """Every draw's predictions are kept, so that no bound needs to draw again."""
    from shiftbound.measures.risk import predict, predict_draws
    from shiftbound.pipeline.tasks import tensors

    gibbs, inputs = tensors.gibbs_predictor(posterior), tensors.tensor(sample.inputs)
    drawn = predict_draws(gibbs, inputs, count, seed)
    mean = predict(gibbs.mean, inputs)[0].cpu().numpy()
    return Draws(
        drawn, mean, sample.labels, sample.classes, sample.domains, sample.identity, gibbs.kl
    )


def fresh_draws(posterior: Posterior, sample: UnlabelledSample, seed: int) -> FreshDraws:
    from shiftbound.measures.risk import predict_with_fresh_draws
    from shiftbound.pipeline.tasks import tensors

    gibbs, inputs = tensors.gibbs_predictor(posterior), tensors.tensor(sample.inputs)
    return FreshDraws(predict_with_fresh_draws(gibbs, inputs, seed))
