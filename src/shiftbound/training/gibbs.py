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
    """Train a Gibbs predictor: a Gaussian over weights, which is drawn from for each prediction.

    With L the cross-entropy of one draw per batch, and ``B = (KL + ln(2 sqrt(m) / delta)) / m`` for
    m source rows, it minimises ``L + min(sqrt(B / 2), B + sqrt(B (B + 2 L)))``. Dropout is off and
    batch norm is frozen, as they are in the predictor that is bounded.

    Parameters
    ----------
    prior_mean : Stack
        One network, at the centre of the prior and where training starts.
    source : Labelled
        The rows to learn from.
    prior_sd : float, default 0.01
        The prior's standard deviation for every weight.
    delta : float, default 0.05
        The chance of failure of the bound in the objective.
    schedule : Schedule
        The optimiser, and how long it runs.
    seed : int, default 0
        Of every random choice in training.

    Returns
    -------
    Posterior
        With `.mean`, `.kl` and `.draws(indices, seed)`.

    References
    ----------
    Perez-Ortiz, Rivasplata, Shawe-Taylor and Szepesvari, "Tighter Risk Certificates for Neural
    Networks", JMLR 2021.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source = sb.Labelled(X, (X[:, 0] > 0).long())
    >>> start = sb.Stack.of(torch.nn.Linear(1, 2))
    >>> posterior = sb.train_posterior(sb.train_classifier(start, source), source)
    >>> len(posterior.draws(range(20), seed=0))
    20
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
