"""The linear model and the MLP of Sicilia et al."""

import math
from collections.abc import Sequence

from torch import nn

from shiftbound.networks.network import Network


def linear(input_shape: Sequence[int], classes: int) -> Network:
    return Network([nn.Flatten()], [nn.Linear(math.prod(input_shape), classes)])


def mlp(input_shape: Sequence[int], classes: int, dropout: float = 0.5) -> Network:
    """d-256-256 | 128-C, with ReLU and dropout after each hidden layer."""

    def hidden(inputs: int, outputs: int) -> list[nn.Module]:
        return [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(dropout)]

    return Network(
        [nn.Flatten(), *hidden(math.prod(input_shape), 256), *hidden(256, 256)],
        [*hidden(256, 128), nn.Linear(128, classes)],
    )
