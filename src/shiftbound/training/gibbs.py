"""Gibbs predictors trained by PAC-Bayes by backprop (Perez-Ortiz et al. 2021)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from shiftbound._support.together import in_company
from shiftbound.networks.dense_fits import architecture_of, suits_a_large_stack
from shiftbound.networks.gaussian import GaussianStack, Posterior
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.training.batches import Batch
from shiftbound.training.engine import Fit, Loss, fit_many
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
    problem = _Problem(prior_mean, source, prior_sd, delta, schedule, Fit(1, seed))
    if suits_a_large_stack(prior_mean):
        kind = architecture_of(prior_mean), source.inputs.shape, prior_sd, delta, schedule
        posterior = in_company(_solve, problem, kind)
    else:
        (posterior,) = _solve([problem])
    problem.fit.check()
    return posterior


@dataclass(frozen=True)
class _Problem:
    prior_mean: Stack
    source: Labelled
    prior_sd: float
    delta: float
    schedule: Schedule
    fit: Fit


def _solve(problems: Sequence[_Problem]) -> list[Posterior]:
    first, count = problems[0], len(problems[0].source)
    gaussian = GaussianStack([problem.prior_mean for problem in problems], first.prior_sd)
    inputs = torch.cat([problem.source.inputs for problem in problems])
    labels = torch.cat([problem.source.labels for problem in problems])

    def objective(batch: Batch) -> Loss:
        rows = count * batch.members[:, None] + batch.rows[0]
        network, kl = gaussian.draw(batch.shares)
        chosen = inputs.index_select(0, rows.flatten()).unflatten(0, rows.shape)
        scores, wanted = network.run(chosen, training=False), labels[rows]
        loss = pac_bayes_objective(cross_entropy(scores, wanted).mean(1), kl, count, first.delta)
        return Loss(loss, is_wrong(scores, wanted).sum(1))

    fit_many([gaussian], objective, [count], first.schedule, [problem.fit for problem in problems])
    return [*map(gaussian.posterior, range(len(problems)))]


def pac_bayes_objective(loss: Tensor, kl: Tensor, rows: int, delta: float) -> Tensor:
    """L + min(sqrt(B / 2), B + sqrt(B (B + 2 L))), with B = (KL + ln(2 sqrt(m) / delta)) / m."""
    budget = (kl + math.log(2 * math.sqrt(rows) / delta)) / rows
    return loss + torch.minimum((budget / 2).sqrt(), budget + (budget * (budget + 2 * loss)).sqrt())
