"""The networks of Chuang et al., Appendix D, with their depths and widths as arguments."""

import math
from collections.abc import Sequence
from itertools import pairwise

from torch import nn

from shiftbound.networks.channels_last import Convolution
from shiftbound.networks.convolution import Conv3x3
from shiftbound.networks.network import Network


class HeLinear(nn.Linear):
    """Under torch's default initialisation the signal of a 14-layer ReLU network dies away."""

    def reset_parameters(self) -> None:
        nn.init.kaiming_uniform_(self.weight, nonlinearity="relu")
        nn.init.zeros_(self.bias)


def dense(
    input_shape: Sequence[int],
    classes: int,
    encoder_depth: int = 6,
    predictor_depth: int = 8,
    width: int = 256,
    predictor_width: int | None = None,
) -> Network:
    """Depths count linear layers, the output layer among them."""
    encoder = [math.prod(input_shape)] + [width] * encoder_depth
    predictor = [width] + [predictor_width or width] * (predictor_depth - 1)
    return Network(
        [nn.Flatten(), *_hidden(encoder)], [*_hidden(predictor), nn.Linear(predictor[-1], classes)]
    )


def convolutional(
    input_shape: Sequence[int],
    classes: int,
    encoder_depth: int = 4,
    predictor_depth: int = 3,
    width: int = 128,
    predictor_width: int | None = None,
    channel_dropout: bool = False,
) -> Network:
    """For 28x28 images. Depths count convolutions; the encoder has at least its first two."""
    half, wide = width // 2, predictor_width or width
    encoder = [
        Convolution(input_shape[0], half, 5),
        nn.BatchNorm2d(half),
        nn.MaxPool2d(2),
        nn.ReLU(),
    ]
    encoder += [Convolution(half, width, 5), nn.BatchNorm2d(width)]
    encoder += [*[nn.Dropout2d()] * channel_dropout, nn.MaxPool2d(2), nn.ReLU()]
    channels = [width] + [wide] * predictor_depth
    head = [
        nn.Flatten(),
        nn.Linear(16 * channels[-1], 2 * wide),
        nn.BatchNorm1d(2 * wide),
        nn.ReLU(),
    ]
    return Network(
        [*encoder, *_convolutions([width] * (encoder_depth - 1), normalised=True)],
        [*_convolutions(channels, normalised=True), *head, nn.Linear(2 * wide, classes)],
    )


def discriminator(latent_shape: Sequence[int], width: int = 256, depth: int = 6) -> nn.Sequential:
    """Tells the source's encodings from the target's. `width` and `depth` are for flat ones."""
    if len(latent_shape) == 1:
        return nn.Sequential(*_hidden([latent_shape[0]] + [width] * depth), nn.Linear(width, 2))
    channels, area = latent_shape[0], math.prod(latent_shape[1:])
    return nn.Sequential(
        *_convolutions([channels] + [2 * channels] * 5, normalised=False),
        nn.Flatten(),
        *_hidden([2 * channels * area, 4 * channels, 4 * channels]),
        nn.Linear(4 * channels, 2),
    )


def _hidden(widths: list[int]) -> list[nn.Module]:
    return [layer for sizes in pairwise(widths) for layer in (HeLinear(*sizes), nn.ReLU())]


def _convolutions(channels: list[int], normalised: bool) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(channels):
        convolution = Conv3x3(inputs, outputs, padding=1)
        if not normalised:
            nn.init.kaiming_uniform_(convolution.weight, nonlinearity="relu")
        layers += [convolution, *[nn.BatchNorm2d(outputs)] * normalised, nn.ReLU()]
    return layers
