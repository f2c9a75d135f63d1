"""Predictions and risks of networks and of Gibbs predictors."""

from collections.abc import Sequence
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
    return predict_draws_on_each(posterior, [inputs], draws, seed)[0]


def predict_draws_on_each(
    posterior: Posterior, samples: Sequence[Tensor], draws: int, seed: int
) -> list[NDArray[Any]]:
    """Each network is drawn once for all the samples."""
    blocks = [
        [predict(block, inputs).int() for inputs in samples]
        for block in posterior.blocks(draws, seed)
    ]
    predicted = (torch.cat(parts).cpu().numpy() for parts in zip(*blocks, strict=True))
    return [classes.astype(np.min_scalar_type(classes.max())) for classes in predicted]
