"""Posteriors, and the predictions of their draws."""

from collections.abc import Sequence
from dataclasses import dataclass

from shiftbound._support.together import in_company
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


def draws(posterior: Posterior, sample: Sample, count: int, seed: int, device: str) -> Draws:
    """Every draw's predictions are kept, so that no bound needs to draw again.

    `device` is here for the key: a CPU and a GPU draw different networks, which no bound may mix.
    """
    return in_company(
        _draws_on_each, (posterior, sample, count, seed), (id(posterior), count, seed)
    )


def _draws_on_each(requests: Sequence[tuple[Posterior, Sample, int, int]]) -> list[Draws]:
    from shiftbound.measures.risk import predict, predict_draws_on_each
    from shiftbound.pipeline.tasks import tensors

    (posterior, _, count, seed), samples = requests[0], [request[1] for request in requests]
    gibbs, inputs = tensors.gibbs_predictor(posterior), [tensors.tensor(s.inputs) for s in samples]
    drawn = predict_draws_on_each(gibbs, inputs, count, seed)
    means = [predict(gibbs.mean, rows)[0].cpu().numpy() for rows in inputs]
    return [
        Draws(by_draw, mean, each.labels, each.classes, each.domains, each.identity, gibbs.kl)
        for each, by_draw, mean in zip(samples, drawn, means, strict=True)
    ]


def fresh_draws(posterior: Posterior, sample: UnlabelledSample, seed: int) -> FreshDraws:
    from shiftbound.measures.fresh_draws import predict_with_fresh_draws
    from shiftbound.pipeline.tasks import tensors

    gibbs, inputs = tensors.gibbs_predictor(posterior), tensors.tensor(sample.inputs)
    return FreshDraws(predict_with_fresh_draws(gibbs, inputs, seed))
