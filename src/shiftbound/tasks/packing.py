"""Between stored results and the library's types."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.networks.gaussian import Posterior
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.study.result import Result
from shiftbound.training.samples import Labelled, Unlabelled

_WEIGHTS = "weights/"


def tensor(array: NDArray[Any], device: str) -> Tensor:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device: this job was planned for CUDA, but sees no GPU. Set device: cpu.")
    return torch.from_numpy(array).to(device)


def unlabelled(sample: Result, device: str) -> Unlabelled:
    return Unlabelled(tensor(sample.arrays["inputs"], device))


def labelled(sample: Result, device: str) -> Labelled:
    return Labelled(*(tensor(sample.arrays[name], device) for name in ("inputs", "labels")))


def build(blueprint: dict[str, Any], seed: int) -> Stack:
    """An untrained network. `part`, if the blueprint has one, keeps only that part of it."""
    architecture = references.load(blueprint["architecture"])
    with seeded(seed):
        network = architecture(
            tuple(blueprint["shape"]), blueprint["classes"], **blueprint["options"]
        )
    if not isinstance(network, torch.nn.Module):
        raise InputError(f"models: {blueprint['architecture']} must return a torch module.")
    return Stack.of(network.get_submodule(blueprint.get("part", "")))


def pack_model(model: Stack, like: Result, **values: Any) -> Result:
    """`like` is a stored model of the same architecture."""
    arrays = {_WEIGHTS + name: value.cpu().numpy() for name, value in model.state.items()}
    return Result(arrays, **{name: like.values[name] for name in ("blueprint", "classes")} | values)


def unpack_model(result: Result, device: str) -> Stack:
    model = build(result.values["blueprint"], 0)
    return model.with_state({n: tensor(result.arrays[_WEIGHTS + n], device) for n in model.state})


def pack_posterior(posterior: Posterior, like: Result) -> Result:
    """The result also serves as a model: the posterior's mean network."""
    result = pack_model(posterior.mean, like, kl=posterior.kl)
    return Result({**result.arrays, "scale": posterior.scale.cpu().numpy()}, **result.values)


def unpack_posterior(result: Result, device: str) -> Posterior:
    scale = tensor(result.arrays["scale"], device)
    return Posterior(unpack_model(result, device), scale, result.values["kl"])
