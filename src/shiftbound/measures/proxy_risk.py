"""Proxy risk (Chuang et al. 2020, Algorithm 1), and the other searches of its kind.

Each maximises a disagreement while check models keep their source error and their domain
divergence low. Constraint and disagreement are scored on held-out rows, after each epoch. The
pretrained models count as epoch 0 and are always feasible, so there is always an answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from shiftbound.measures.risk import predict
from shiftbound.settings.proxy import Search
from shiftbound.training.engine import Batch, Loss, fit
from shiftbound.training.invariant import Classifier
from shiftbound.training.samples import Labelled, Unlabelled


@dataclass(frozen=True)
class Domains:
    """Rows to train on, and held-out rows to score on."""

    source: Labelled
    target: Unlabelled
    held_out_source: Labelled
    held_out_target: Unlabelled


@dataclass(frozen=True)
class Disagreement:
    """The outcome of a search, with one entry per member."""

    value: Tensor
    rows: Tensor
    """Where the maximisers disagree on the held-out target: the rows that proxy risk flags."""
    feasible_epochs: Tensor
    """Not counting epoch 0."""


def proxy_risk(
    probabilities: Tensor,
    held_out_predictions: Tensor,
    check_model: Classifier,
    domains: Domains,
    search: Search = Search(),
    seed: int = 0,
) -> Disagreement:
    """The most that a feasible check model disagrees with each candidate on the target.

    Candidates are given by their `probabilities` on `domains.target`, shaped (candidates, rows,
    classes), and their classes on `domains.held_out_target`. `check_model` is not changed, so one
    serves any number of them.
    """
    model = check_model.members([0] * len(probabilities))

    def gain(latents: list[Tensor], batch: Batch) -> Tensor:
        on_target = _probabilities(model, latents[0][:, len(batch.rows[0]) :])
        return _distance(on_target, probabilities[:, batch.rows[1]]).mean(1)

    def score() -> tuple[Tensor, Tensor]:
        rows = predict(model.network, domains.held_out_target.inputs) != held_out_predictions
        return rows.double().mean(1), rows

    return _search([model], gain, score, domains, search, seed)


def worst_disagreement(
    first: Classifier,
    second: Classifier,
    domains: Domains,
    search: Search = Search(),
    seed: int = 0,
    *,
    minus_source: bool = False,
) -> Disagreement:
    """The most that two feasible models disagree on the target: the worst in-class proxy risk.

    With `minus_source`, their disagreement on the source is subtracted, which gives the divergence
    in Ben-David's bound (Appendix C). Without discriminators, only source error constrains them.
    """
    models = [first.members([0]), second.members([0])]

    def gain(latents: list[Tensor], batch: Batch) -> Tensor:
        distances = _distance(*map(_probabilities, models, latents))
        on_source, on_target = distances.split(len(batch.rows[0]), 1)
        return torch.sub(on_target.mean(1), on_source.mean(1), alpha=int(minus_source))

    def score() -> tuple[Tensor, Tensor]:
        on_source, on_target = (
            predict(models[0].network, side.inputs) != predict(models[1].network, side.inputs)
            for side in (domains.held_out_source, domains.held_out_target)
        )
        return (
            on_target.double().mean(1) - minus_source * on_source.double().mean(1)
        ).abs(), on_target

    return _search(models, gain, score, domains, search, seed)


def _search(
    models: Sequence[Classifier],
    gain: Callable[[list[Tensor], Batch], Tensor],
    score: Callable[[], tuple[Tensor, Tensor]],
    domains: Domains,
    search: Search,
    seed: int,
) -> Disagreement:
    def constraints() -> Tensor:
        held_out = domains.held_out_source, domains.held_out_target
        return torch.stack([model.objective(*held_out, search.alpha) for model in models])

    first = constraints()
    limits = first + (search.relative_slack * first).clamp_min(search.least_slack)
    value, rows = score()
    best = Disagreement(value, rows, torch.zeros_like(value, dtype=torch.int64))

    def objective(batch: Batch) -> Loss:
        source, labels = domains.source.inputs[batch.rows[0]], domains.source.labels[batch.rows[0]]
        target = domains.target.inputs[batch.rows[1]]
        results = [
            model.loss(source, labels, target, search.alpha, training=False) for model in models
        ]
        penalties = torch.stack([loss for loss, _ in results]).sum(0)
        return Loss(search.penalty * penalties - gain([latent for _, latent in results], batch))

    def keep_best(_: int) -> None:
        feasible, (value, rows) = (constraints() <= limits).all(0), score()
        better = feasible & (value >= best.value)
        best.value[better], best.rows[better] = value[better], rows[better]
        best.feasible_epochs.add_(feasible)

    parts = [part for model in models for part in model.parts]
    fit(
        parts,
        objective,
        [len(domains.source), len(domains.target)],
        search.training,
        seed,
        keep_best,
    )
    return best


def _probabilities(model: Classifier, latent: Tensor) -> Tensor:
    return model.network.part("predictor").run(latent, training=False).softmax(2)


def _distance(first: Tensor, second: Tensor) -> Tensor:
    distances: Tensor = torch.linalg.vector_norm(first - second, dim=2)
    return distances
