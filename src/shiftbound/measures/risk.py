"""Predictions and risks of networks and of Gibbs predictors."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from shiftbound.networks.gaussian import Posterior
from shiftbound.networks.stack import Stack
from shiftbound.training.samples import Labelled


def predict(model: Stack, inputs: Tensor) -> Tensor:
    """Each member's class for each row. A tie goes to the lowest class."""
    return model.evaluate(inputs).mT.max(1).indices


def risk(model: Stack, sample: Labelled) -> float:
    """The share of a sample's rows that a model gets wrong, averaged over its members.

    For a stack of a posterior's draws this is the Gibbs risk.

    Parameters
    ----------
    model : Stack
        One network or several.
    sample : Labelled
        The rows to score.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import shiftbound as sb, torch
    >>> X = torch.tensor([[-3.0], [3.0]]).repeat(50, 1)
    >>> source = sb.Labelled(X, (X[:, 0] > 0).long())
    >>> start = sb.Stack.of(torch.nn.Linear(1, 2))
    >>> sb.risk(sb.train_classifier(start, source), source)
    0.0
    """
    return float((predict(model, sample.inputs) != sample.labels).double().mean())


def predict_draws(posterior: Posterior, inputs: Tensor, draws: int, seed: int = 0) -> NDArray[Any]:
    """The classes given by the first `draws` posterior draws, as (draws, rows)."""
    blocks = posterior.blocks(draws, seed)
    predicted = torch.cat([predict(block, inputs).int() for block in blocks]).cpu().numpy()
    return predicted.astype(np.min_scalar_type(predicted.max()))


@torch.no_grad()
def predict_with_fresh_draws(posterior: Posterior, inputs: Tensor, seed: int = 0) -> NDArray[Any]:
    """The class of each row, from a posterior draw that serves that row alone.

    If the rows are i.i.d. and the posterior never saw them, the mistakes are then independent,
    and their number is binomial with the population Gibbs risk as its rate.
    """
    predicted, start = [], 0
    for block in posterior.blocks(len(inputs), seed):
        own_rows = inputs[start : start + len(block), None]
        predicted.append(block.run(own_rows, training=False)[:, 0].argmax(1))
        start += len(block)
    return torch.cat(predicted).cpu().numpy()
