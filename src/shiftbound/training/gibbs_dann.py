"""DANN (Ganin and Lempitsky 2015) with a Gibbs predictor, as in Sicilia et al."""

from collections.abc import Callable

import torch
from torch import Tensor

from shiftbound._support.seeds import derive_seed
from shiftbound.networks.gaussian import GaussianStack, Posterior
from shiftbound.networks.stack import Stack
from shiftbound.settings.pac_bayes import DannSchedule
from shiftbound.settings.schedule import Schedule
from shiftbound.training.engine import Batch, Loss, fit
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
    penalty: Callable[[Tensor, Tensor], Tensor] | None = None,
) -> Posterior:
    """Gibbs training with the KL multiplied by `damping`, against a discriminator.

    The discriminator is two predictors that try to agree on the encoded source and disagree on
    the encoded target (Theorem 4). The encoder gets their gradient reversed. That reversal and the
    damping both ease in. A `penalty` on the source's and the target's encodings, each shaped
    (rows, features), takes the discriminator's place, and eases in likewise.
    """
    gaussian = GaussianStack(prior_mean, prior_sd)
    predictor = prior_mean.part("predictor")
    heads = [predictor.reinitialised(1, derive_seed(seed, "head", head)) for head in (0, 1)]

    def objective(batch: Batch) -> Loss:
        source_rows, target_rows = batch.rows
        strength, count = ramp(batch.progress), len(source_rows)
        network, kl = gaussian.draw()
        inputs = torch.cat([source.inputs[source_rows], target.inputs[target_rows]])
        latent = network.part("encoder").run(inputs[None], training=False)
        scores = network.part("predictor").run(latent[:, :count], training=False)
        risk = cross_entropy(scores, source.labels[source_rows]).mean(1)
        if penalty:
            adversarial = strength * penalty(*latent[0].flatten(1).split(count))
        else:
            hidden = ReverseGradient.apply(latent, strength)
            margin = disagreement_margin(*(head.run(hidden, training=False) for head in heads))
            in_target = torch.arange(len(inputs), device=inputs.device) >= count
            adversarial = margin_loss(margin, in_target).mean(1)
        return Loss(
            pac_bayes_objective(risk, strength * damping * kl, len(target), delta) + adversarial
        )

    fit([gaussian, *heads], objective, [len(source), len(target)], schedule, seed)
    return gaussian.posterior()
