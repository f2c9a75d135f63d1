"""DANN (Ganin and Lempitsky 2015) with a Gibbs predictor, as in Sicilia et al."""

from collections.abc import Callable, Mapping
from typing import Any

import torch

from shiftbound._support.seeds import derive_seed
from shiftbound.networks.gaussian import GaussianStack, Posterior
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.settings.pac_bayes import DannSchedule
from shiftbound.settings.schedule import Schedule
from shiftbound.training.adaptation import AdaptationBatch, Penalty
from shiftbound.training.batches import Batch
from shiftbound.training.engine import Loss, fit
from shiftbound.training.gibbs import pac_bayes_objective
from shiftbound.training.losses import (
    ReverseGradient,
    cross_entropy,
    disagreement_margin,
    margin_loss,
    ramp,
)
from shiftbound.training.samples import Labelled, Unlabelled


def train_dann_posterior(
    prior_mean: Stack,
    source: Labelled,
    target: Unlabelled,
    prior_sd: float = 0.01,
    damping: float = 0.1,
    delta: float = 0.05,
    schedule: Schedule = DannSchedule(),
    seed: int = 0,
    penalty: Callable[..., Any] | None = None,
    options: Mapping[str, Any] | None = None,
) -> Posterior:
    """Train a Gibbs predictor whose encoder makes source and target look alike.

    The objective is that of `train_posterior`, with the KL multiplied by `damping`, plus a
    discriminator's loss. The discriminator is two predictors that try to agree on the encoded
    source and disagree on the encoded target. The encoder gets their gradient reversed. That
    reversal and the damping both ease in.

    Parameters
    ----------
    prior_mean : Stack
        One `Network`, at the centre of the prior and where training starts.
    source : Labelled
        The rows to learn from.
    target : Unlabelled
        The rows to align with them.
    prior_sd : float, default 0.01
        The prior's standard deviation for every weight.
    damping : float, default 0.1
        The smaller, the further the posterior may move from the prior.
    delta : float, default 0.05
        The chance of failure of the bound in the objective.
    schedule : Schedule
        The optimiser, and how long it runs.
    seed : int, default 0
        Of every random choice in training.
    penalty : callable or subclass of torch.nn.Module, optional
        An objective to take the discriminator's place. It takes an `AdaptationBatch`, or the
        source's and the target's encodings; in the second form it eases in too. A class is built
        as ``penalty(features, classes, **options)``, and its parameters are trained.
    options : mapping, optional
        Keyword arguments of `penalty`. Without one, `weight` multiplies the reversed gradient.

    Returns
    -------
    Posterior
        With `.mean`, `.kl` and `.draws(indices, seed)`.

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang, "PAC-Bayesian Domain Adaptation Bounds for Multiclass
    Learners", UAI 2022, Theorem 4.
    Ganin and Lempitsky, "Unsupervised Domain Adaptation by Backpropagation", ICML 2015.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source = sb.Labelled(X, (X[:, 0] > 0).long())
    >>> from shiftbound.networks.network import Network
    >>> prior = sb.Stack.of(Network([torch.nn.Linear(1, 4)], [torch.nn.Linear(4, 2)]))
    >>> brief = sb.Schedule(epochs=3)
    >>> sb.train_dann_posterior(prior, source, sb.Unlabelled(X + 1), schedule=brief).kl > 0
    True
    """
    gaussian, options = GaussianStack([prior_mean], prior_sd), options or {}
    own, heads = [], []
    if penalty is None:
        predictor = prior_mean.part("predictor")
        heads = [predictor.reinitialised(1, derive_seed(seed, "head", head)) for head in (0, 1)]
    else:
        features, classes = (
            part.evaluate(source.inputs[:1]).numel()
            for part in (prior_mean.part("encoder"), prior_mean)
        )
        with seeded(derive_seed(seed, "penalty")):
            own = [Penalty(penalty, options, features, classes, prior_mean.device)]

    def objective(batch: Batch) -> Loss:
        source_rows, target_rows = batch.rows
        strength, count = ramp(batch.progress), len(source_rows)
        network, kl = gaussian.draw(batch.shares)
        inputs = torch.cat([source.inputs[source_rows], target.inputs[target_rows]])
        latent = network.part("encoder").run(inputs[None], training=False)
        predictor, labels = network.part("predictor"), source.labels[source_rows]
        scores = predictor.run(latent[:, :count], training=False)
        risk = cross_entropy(scores, labels).mean(1)
        encodings = latent[0].flatten(1).split(count)
        if own and own[0].takes_batch:
            logits = scores[0], predictor.run(latent[:, count:], training=False)[0]
            seen = AdaptationBatch(encodings[0], encodings[1], *logits, labels, batch.progress)
            adversarial = own[0](seen)
        elif own:
            adversarial = strength * own[0](*encodings)
        else:
            hidden = ReverseGradient.apply(latent, strength * options.get("weight", 1))
            margin = disagreement_margin(*(head.run(hidden, training=False) for head in heads))
            in_target = torch.arange(len(inputs), device=inputs.device) >= count
            adversarial = margin_loss(margin, in_target).mean(1)
        return Loss(
            pac_bayes_objective(risk, strength * damping * kl, len(target), delta) + adversarial
        )

    fit([gaussian, *heads, *own], objective, [len(source), len(target)], schedule, seed)
    return gaussian.posterior()
