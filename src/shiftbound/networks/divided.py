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


class IdentityLinear(HeLinear):
    """If it is square, it starts by passing its inputs on unchanged."""

    def reset_parameters(self) -> None:
        super().reset_parameters()
        if self.in_features == self.out_features:
            nn.init.eye_(self.weight)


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


def normalised(
    input_shape: Sequence[int],
    classes: int,
    encoder_depth: int = 1,
    predictor_depth: int = 1,
    width: int = 256,
    predictor_width: int | None = None,
) -> Network:
    """`dense`, mended for pretrained features and few rows.

    Random hidden layers scramble such features, so each square one starts as the identity. The
    encodings are normalised, or they would run away from the discriminator instead of aligning.
    """
    encoder = [nn.Flatten(), nn.Linear(math.prod(input_shape), width), nn.ReLU()]
    encoder += _hidden([width] * encoder_depth, IdentityLinear)
    predictor = [width] + [predictor_width or width] * (predictor_depth - 1)
    return Network(
        [*encoder, nn.LayerNorm(width, elementwise_affine=False)],
        [*_hidden(predictor, IdentityLinear), nn.Linear(predictor[-1], classes)],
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
    return Network(
        [*encoder, *_convolutions([width] * (encoder_depth - 1), normalised=True)],
        _convolutional_predictor(channels, 2 * wide, classes),
    )


def compact(
    input_shape: Sequence[int],
    classes: int,
    encoder_depth: int = 2,
    predictor_depth: int = 1,
    width: int = 48,
    predictor_width: int | None = None,
) -> Network:
    """A cheaper relative of `convolutional`, which adapts in minutes on a CPU.

    Each channel of each image is standardised first, so that one set of batch-norm statistics
    suits both domains. The second convolution has a stride in place of a pooling. The predictor's
    depth counts its dense hidden layer, so at a depth of 1 it has no convolution.
    """
    first, wide = 2 * width // 3, predictor_width or width
    encoder = [
        nn.InstanceNorm2d(input_shape[0], eps=0.01),
        Convolution(input_shape[0], first, 5),
        nn.MaxPool2d(2),
        nn.BatchNorm2d(first),
        nn.ReLU(),
        Convolution(first, width, 5, stride=2),
        nn.BatchNorm2d(width),
        nn.Dropout2d(0.4),
        nn.ReLU(),
        *_convolutions([width] * (encoder_depth - 1), normalised=True),
    ]
    channels = [width] + [wide] * (predictor_depth - 1)
    return Network(encoder, _convolutional_predictor(channels, 2 * wide, classes))


def discriminator(
    latent_shape: Sequence[int], width: int = 256, depth: int = 6, convolutions: bool = True
) -> nn.Sequential:
    """Tells the source's encodings from the target's.

    Maps of features get the paper's convolutional discriminator, if `convolutions`. Otherwise it
    has `depth` dense hidden layers of `width`.
    """
    if len(latent_shape) == 1 or not convolutions:
        hidden = _hidden([math.prod(latent_shape)] + [width] * depth)
        return nn.Sequential(nn.Flatten(), *hidden, nn.Linear(width, 2))
    channels, area = latent_shape[0], math.prod(latent_shape[1:])
    return nn.Sequential(
        *_convolutions([channels] + [2 * channels] * 5, normalised=False),
        nn.Flatten(),
        *_hidden([2 * channels * area, 4 * channels, 4 * channels]),
        nn.Linear(4 * channels, 2),
    )


def _convolutional_predictor(channels: list[int], hidden: int, classes: int) -> list[nn.Module]:
    """For maps of 4x4."""
    return [
        *_convolutions(channels, normalised=True),
        nn.Flatten(),
        nn.Linear(16 * channels[-1], hidden),
        nn.BatchNorm1d(hidden),
        nn.ReLU(),
        nn.Linear(hidden, classes),
    ]


def _hidden(widths: list[int], linear: type[nn.Linear] = HeLinear) -> list[nn.Module]:
    return [layer for sizes in pairwise(widths) for layer in (linear(*sizes), nn.ReLU())]


def _convolutions(channels: list[int], normalised: bool) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(channels):
        convolution = Conv3x3(inputs, outputs, padding=1)
        if not normalised:
            nn.init.kaiming_uniform_(convolution.weight, nonlinearity="relu")
        layers += [convolution, *[nn.BatchNorm2d(outputs)] * normalised, nn.ReLU()]
    return layers
