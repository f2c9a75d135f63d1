"""Corollary 1 fixes the encoder. Its terms are the usual ones, of predictors on encoded rows.

A CNN's encodings are so long that the fixed learning rate diverges on them. So they are divided
by a power of two, and the predictor's first weights are multiplied by it: the function and its
class stay exactly the same.
"""

import math

from shiftbound.networks.stack import is_linear
from shiftbound.study.result import Result
from shiftbound.tasks.packing import pack_model, unlabelled, unpack_model

_LENGTH = 16


def predictor(model: Result, source: Result, device: str) -> Result:
    network = unpack_model(model, device)
    head, divisor = network.part("predictor"), 1.0
    prefix, first = head.layers[0]
    if is_linear(first):
        latent = network.part("encoder").evaluate(unlabelled(source, device).inputs[:250])
        length = float(latent.square().sum(2).mean().sqrt())
        divisor = 2.0 ** round(math.log2(max(length / _LENGTH, 1)))
        head.state[prefix + "weight"] = head.state[prefix + "weight"] * divisor
    blueprint = model.values["blueprint"] | {"part": "predictor"}
    return pack_model(head, model, blueprint=blueprint, divisor=divisor)


def encoded(model: Result, head: Result, sample: Result, device: str) -> Result:
    encoder = unpack_model(model, device).part("encoder")
    latent = encoder.evaluate(unlabelled(sample, device).inputs)[0] / head.values["divisor"]
    return Result({**sample.arrays, "inputs": latent.cpu().numpy()}, **sample.values)
