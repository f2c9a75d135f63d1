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
    """The error on the sample, averaged over the members."""
    return float((predict(model, sample.inputs) != sample.labels).double().mean())


def predict_draws(posterior: Posterior, inputs: Tensor, draws: int, seed: int = 0) -> NDArray[Any]:
    """The classes given by the first `draws` posterior draws, as (draws, rows)."""
    blocks = posterior.blocks(draws, seed)
    predicted = torch.cat([predict(block, inputs).int() for block in blocks]).cpu().numpy()
    return predicted.astype(np.min_scalar_type(predicted.max()))
