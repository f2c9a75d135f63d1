"""Between artifacts and the library's types, on the job's device. This imports torch."""

import torch
from torch import Tensor

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.networks import gaussian
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.pipeline.artifacts import (
    Array,
    Blueprint,
    Model,
    Posterior,
    Sample,
    UnlabelledSample,
)
from shiftbound.pipeline.tasks.device import DEVICE
from shiftbound.training.samples import Labelled, Unlabelled


def device() -> str:
    if DEVICE.get() == "cuda" and not torch.cuda.is_available():
        raise InputError("device: this job was planned for CUDA, but sees no GPU. Set device: cpu.")
    return DEVICE.get()


def tensor(array: Array) -> Tensor:
    return torch.from_numpy(array).to(device())


def unlabelled(sample: Sample | UnlabelledSample) -> Unlabelled:
    return Unlabelled(tensor(sample.inputs), sample.groups)


def labelled(sample: Sample) -> Labelled:
    return Labelled(tensor(sample.inputs), tensor(sample.known_labels))


def build(blueprint: Blueprint, seed: int) -> Stack:
    """An untrained network."""
    architecture = references.load(blueprint["architecture"])
    with seeded(seed):
        module = architecture(
            tuple(blueprint["shape"]), blueprint["classes"], **blueprint["options"]
        )
    if not isinstance(module, torch.nn.Module):
        raise InputError(f"models: {blueprint['architecture']} must return a torch module.")
    return Stack.of(module.get_submodule(blueprint["part"]))


def weights_of(stack: Stack) -> dict[str, Array]:
    return {name: value.cpu().numpy() for name, value in stack.state.items()}


def with_weights(stack: Stack, weights: dict[str, Array]) -> Stack:
    return stack.with_state({name: tensor(weights[name]) for name in stack.state})


def network(model: Model) -> Stack:
    return with_weights(build(model.blueprint, 0), model.weights)


def as_model(stack: Stack, template: Model) -> Model:
    """`template` is a model of the same architecture."""
    return Model(weights_of(stack), template.blueprint, template.classes)


def gibbs_predictor(posterior: Posterior) -> gaussian.Posterior:
    return gaussian.Posterior(network(posterior), tensor(posterior.scale), posterior.kl)


def as_posterior(trained: gaussian.Posterior, template: Model) -> Posterior:
    scale = trained.scale.cpu().numpy()
    return Posterior(
        weights_of(trained.mean), template.blueprint, template.classes, scale, trained.kl
    )
