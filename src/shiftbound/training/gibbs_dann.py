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
    penalty : callable, optional
        From the source's and the target's encodings, each (rows, features), to a loss. It takes
        the discriminator's place, and eases in likewise.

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
