"""Corollary 1 fixes the encoder. Its terms are the usual ones, of predictors on encoded rows."""

from shiftbound.study.result import Result
from shiftbound.tasks.packing import pack_model, unlabelled, unpack_model


def encoded(model: Result, sample: Result, device: str) -> Result:
    encoder = unpack_model(model, device).part("encoder")
    latent = encoder.evaluate(unlabelled(sample, device).inputs)[0]
    return Result({**sample.arrays, "inputs": latent.cpu().numpy()}, **sample.values)


def predictor(model: Result) -> Result:
    blueprint = model.values["blueprint"] | {"part": "predictor"}
    return pack_model(unpack_model(model, "cpu").part("predictor"), model, blueprint=blueprint)
