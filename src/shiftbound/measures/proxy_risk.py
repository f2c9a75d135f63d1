"""Proxy risk (Chuang et al. 2020, Algorithm 1), and the other searches of its kind.

Each maximises a disagreement while check models keep their source error and their domain
divergence low. Constraint and disagreement are scored on held-out rows, after each epoch. The
pretrained models count as epoch 0. If they did not align the domains, there is no answer.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from shiftbound.measures.feasibility import Constraint
from shiftbound.measures.risk import predict
from shiftbound.settings.proxy import Search
from shiftbound.training.batches import Batch
from shiftbound.training.engine import Loss, fit
from shiftbound.training.invariant import Classifier, epoch_sizes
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
    """NaN where `aligned` is false."""
    rows: Tensor
    """Where the maximisers disagree on the held-out target: the rows that proxy risk flags."""
    feasible_epochs: Tensor
    """Not counting epoch 0."""
    aligned: Tensor
    """Whether the pretrained check models met the absolute limits."""
    divergence: Tensor
    """Their Jensen-Shannon divergence; of two, the larger."""


def proxy_risk(
    probabilities: Tensor,
    held_out_predictions: Tensor,
    check_model: Classifier,
    domains: Domains,
    search: Search = Search(),
    seed: int = 0,
) -> Disagreement:
    """The most that a feasible check model disagrees with each candidate on the target.

    That is the largest R_T(h, h') over the epochs of a search that minimises

        -R_T(h, h') + lambda (R_S(h') + alpha d(S, T)),

    among the check models h' that `shiftbound.measures.feasibility` admits. It is an estimate of
    the error of h, off by at most the error of the worst such h' (Lemma 4).

    Parameters
    ----------
    probabilities
        Each candidate's, on `domains.target`, shaped (candidates, rows, classes).
    held_out_predictions
        Each candidate's classes on `domains.held_out_target`.
    check_model
        One network from `shiftbound.training.invariant.train_invariant`. It is not changed, so it
        serves any number of candidates.
    domains
        The rows to train on and to score on.
    search, seed
        The limits and the schedule, and the seed of the batches.

    Returns
    -------
    Disagreement
        With one entry per candidate. Its `value` is NaN if the check model is not `aligned`.

    References
    ----------
    Chuang, Torralba and Jegelka (2020), Algorithm 1.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> from shiftbound.networks.divided import dense
    >>> from shiftbound.training.invariant import Classifier, train_invariant
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source, target = sb.Labelled(X, (X[:, 0] > 0).long()), sb.Unlabelled(X)
    >>> start = Classifier(sb.Stack.of(dense((1,), 2, 1, 1, 8)))
    >>> check = train_invariant(start, source, source)
    >>> domains = Domains(source, target, source, target)
    >>> probabilities = check.network.evaluate(X).softmax(2)  # of the candidate
    >>> proxy_risk(probabilities, probabilities.argmax(2), check, domains).rows.shape
    torch.Size([1, 100])
    """
    model = check_model.members([0] * len(probabilities))

    def gain(latents: list[Tensor], batch: Batch) -> Tensor:
        on_target = _probabilities(model, latents[0][:, len(batch.rows[1]) :])
        return _distance(on_target, probabilities[:, batch.rows[2]]).mean(1)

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

    That is the largest R_T(h, h') over the epochs of a search in which both models move.

    Parameters
    ----------
    first, second : Classifier
        One trained network each. Without discriminators, only source error constrains them.
    domains : Domains
        The rows to train on and to score on.
    search, seed
        The limits and the schedule, and the seed of the batches.
    minus_source : bool, default False
        Subtract their disagreement on the source, which gives the divergence in Ben-David's bound.

    Returns
    -------
    Disagreement
        With one entry.

    References
    ----------
    Chuang, Torralba and Jegelka (2020), Appendix C.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> from shiftbound.networks.divided import dense
    >>> from shiftbound.training.invariant import Classifier, train_invariant
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source, target = sb.Labelled(X, (X[:, 0] > 0).long()), sb.Unlabelled(X)
    >>> start = Classifier(sb.Stack.of(dense((1,), 2, 1, 1, 8)))
    >>> check = train_invariant(start, source, source)
    >>> domains = Domains(source, target, source, target)
    >>> worst_disagreement(check, check, domains).rows.shape
    torch.Size([1, 100])
    """
    models = [first.members([0]), second.members([0])]

    def gain(latents: list[Tensor], batch: Batch) -> Tensor:
        distances = _distance(*map(_probabilities, models, latents, strict=True))
        on_source, on_target = distances.split(len(batch.rows[1]), 1)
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
    held_out = domains.held_out_source, domains.held_out_target
    constraints = [Constraint(model, *held_out, search) for model in models]
    pretrained = [constraint.pretrained for constraint in constraints]
    aligned = torch.stack([each.meets_absolute_limits(search) for each in pretrained]).all(0)
    value, rows = score()
    best = Disagreement(
        value.where(aligned, math.nan),
        rows & aligned[:, None],
        torch.zeros_like(value, dtype=torch.int64),
        aligned,
        torch.stack([each.divergence for each in pretrained]).amax(0),
    )
    if not aligned.any():
        return best

    def objective(batch: Batch) -> Loss:
        source, labels = domains.source.inputs[batch.rows[1]], domains.source.labels[batch.rows[1]]
        target = domains.target.inputs[batch.rows[2]]
        results = [
            model.loss(source, labels, target, search.alpha, training=False) for model in models
        ]
        penalties = torch.stack([loss for loss, _ in results]).sum(0)
        return Loss(search.penalty * penalties - gain([latent for _, latent in results], batch))

    def keep_best(_: int) -> None:
        feasible = aligned & torch.stack([each.holds() for each in constraints]).all(0)
        value, rows = score()
        better = feasible & (value >= best.value)
        best.value[better], best.rows[better] = value[better], rows[better]
        best.feasible_epochs.add_(feasible)

    parts = [part for model in models for part in model.parts]
    sizes = epoch_sizes(search.training, domains.source, domains.target)
    fit(parts, objective, sizes, search.training, seed, keep_best)
    return best


def _probabilities(model: Classifier, latent: Tensor) -> Tensor:
    return model.network.part("predictor").run(latent, training=False).softmax(2)


def _distance(first: Tensor, second: Tensor) -> Tensor:
    distances: Tensor = torch.linalg.vector_norm(first - second, dim=2)
    return distances
