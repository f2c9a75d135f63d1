"""Gibbs predictors trained by PAC-Bayes by backprop (Perez-Ortiz et al. 2021)."""

import math

import torch
from torch import Tensor

from shiftbound.networks.gaussian import GaussianStack, Posterior
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.training.engine import Batch, Loss, fit
from shiftbound.training.losses import cross_entropy, is_wrong
from shiftbound.training.samples import Labelled


def train_posterior(
    prior_mean: Stack,
    source: Labelled,
    prior_sd: float = 0.01,
    delta: float = 0.05,
    schedule: Schedule = Schedule(),
    seed: int = 0,
) -> Posterior:
    """Minimise `pac_bayes_objective` on the source, with one weight draw per batch.

    Dropout is off and batch norm is frozen, as they are in the predictor that is bounded.
    """
    gaussian = GaussianStack(prior_mean, prior_sd)

    def objective(batch: Batch) -> Loss:
        (rows,) = batch.rows
        network, kl = gaussian.draw()
        scores, labels = network.run(source.inputs[rows][None], training=False), source.labels[rows]
        loss = pac_bayes_objective(cross_entropy(scores, labels).mean(1), kl, len(source), delta)
        return Loss(loss, is_wrong(scores, labels).sum(1))

    fit([gaussian], objective, [len(source)], schedule, seed)
    return gaussian.posterior()


def pac_bayes_objective(loss: Tensor, kl: Tensor, rows: int, delta: float) -> Tensor:
    """L + min(sqrt(B / 2), B + sqrt(B (B + 2 L))), with B = (KL + ln(2 sqrt(m) / delta)) / m."""
    budget = (kl + math.log(2 * math.sqrt(rows) / delta)) / rows
    return loss + torch.minimum((budget / 2).sqrt(), budget + (budget * (budget + 2 * loss)).sqrt())
