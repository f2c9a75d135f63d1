"""Corollary 1 fixes the encoder. Its terms are the usual ones, of predictors on encoded rows.

A CNN's encodings are so long that the fixed learning rate diverges on them. So they are divided
by a power of two, and the predictor's first weights are multiplied by it: the function and its
class stay exactly the same.
"""

import math
from dataclasses import dataclass, replace

from shiftbound.pipeline.artifacts import (
    Model,
    Sample,
    UnlabelledSample,
)

_LENGTH = 16


@dataclass(frozen=True)
class Head(Model):
    divisor: float


def predictor(model: Model, source: UnlabelledSample) -> Head:
    from shiftbound.networks.stack import is_linear
    from shiftbound.pipeline.tasks import tensors

    network = tensors.network(model)
    head, divisor = network.part("predictor"), 1.0
    prefix, first = head.layers[0]
    if is_linear(first):
        latent = network.part("encoder").evaluate(tensors.tensor(source.inputs[:250]))
        length = float(latent.square().sum(2).mean().sqrt())
        divisor = 2.0 ** round(math.log2(max(length / _LENGTH, 1)))
        head.state[prefix + "weight"] = head.state[prefix + "weight"] * divisor
    return Head(
        tensors.weights_of(head), {**model.blueprint, "part": "predictor"}, model.classes, divisor
    )


def encoded(model: Model, head: Head, sample: Sample) -> Sample:
    from shiftbound.pipeline.tasks import tensors

    encoder = tensors.network(model).part("encoder")
    latent = encoder.evaluate(tensors.tensor(sample.inputs))[0] / head.divisor
    return replace(sample, inputs=latent.cpu().numpy())
