"""What a user's adaptation objective is given, and how it joins the training loop."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from shiftbound._support.errors import InputError
from shiftbound._support.signatures import signature_of
from shiftbound.training.losses import ReverseGradient, ramp


@dataclass(frozen=True)
class AdaptationBatch:
    """One step's rows of both domains, as the network sees them. It has no target labels.

    Attributes
    ----------
    source_encodings, target_encodings : Tensor
        The encoder's outputs, each (rows, features). Both sides have as many rows.
    source_logits, target_logits : Tensor
        The predictor's outputs, each (rows, classes).
    source_labels : Tensor
        Class indices, as int64.
    progress : float
        From 0 at the first step towards 1 at the last.

    Examples
    --------
    >>> def mean_gap(batch, weight=1.0):
    ...     gap = batch.source_encodings.mean(0) - batch.target_encodings.mean(0)
    ...     return weight * batch.ramp * gap.square().sum()
    """

    source_encodings: Tensor
    target_encodings: Tensor
    source_logits: Tensor
    target_logits: Tensor
    source_labels: Tensor
    progress: float

    @property
    def ramp(self) -> float:
        """2 / (1 + exp(-10 progress)) - 1, which eases from 0 to nearly 1 (Ganin et al. 2016)."""
        return ramp(self.progress)

    def reverse_gradient(self, values: Tensor, weight: float = 1.0) -> Tensor:
        """`values`, whose gradient is multiplied by -weight * ramp on its way back.

        A discriminator that is fed through this minimises its loss while the network maximises it.
        """
        reversed_values: Tensor = ReverseGradient.apply(values, weight * self.ramp)
        return reversed_values


class Penalty:
    """A user's objective with its options, as a part that the engine trains.

    Parameters
    ----------
    objective : callable or subclass of torch.nn.Module
        It takes an `AdaptationBatch`, or the source's and the target's encodings, and returns one
        number to add to the loss. In the second form that number is multiplied by the ramp.
        A class is built as ``objective(features, classes, **options)``. A module's parameters are
        trained, on a copy.
    options : mapping
        Keyword arguments of the function, or of the class.
    features, classes : int
        The widths of an encoding and of the logits.
    device : torch.device
    """

    def __init__(
        self,
        objective: Callable[..., Any],
        options: Mapping[str, Any],
        features: int,
        classes: int,
        device: torch.device,
    ) -> None:
        self._name = getattr(objective, "__name__", type(objective).__name__)
        if not callable(objective):
            raise InputError(f"dann.objectives: give a function or a class, not a {self._name}.")
        if isinstance(objective, type):
            self._check_call(objective, ["features", "classes"], options)
            objective, options = objective(features, classes, **options), {}
        self.state: dict[str, Tensor] = {}
        function = objective
        if isinstance(objective, nn.Module):
            objective = copy.deepcopy(objective).to(device)
            function = objective.forward
            trainable = ((n, p) for n, p in objective.named_parameters() if p.requires_grad)
            self.state = {name: parameter.detach()[None] for name, parameter in trainable}
        self.parameter_names = list(self.state)
        self._objective, self._options = objective, dict(options)
        self.takes_batch = _takes_batch(function, options)
        arguments = ["batch"] if self.takes_batch else ["source", "target"]
        self._check_call(function, arguments, options)

    def __call__(self, *arguments: AdaptationBatch | Tensor) -> Tensor:
        if isinstance(self._objective, nn.Module):
            weights = {name: value.squeeze(0) for name, value in self.state.items()}
            value = torch.func.functional_call(self._objective, weights, arguments, self._options)
        else:
            value = self._objective(*arguments, **self._options)
        if isinstance(value, int | float):
            value = torch.tensor(float(value))
        if not isinstance(value, Tensor) or value.numel() != 1:
            got = f"the shape {tuple(value.shape)}" if isinstance(value, Tensor) else repr(value)
            raise InputError(
                f"dann.objectives: {self._name} must return one number, such as a mean over the "
                f"rows. It returned {got}."
            )
        return value.reshape(())

    def _check_call(
        self, function: Callable[..., Any], arguments: list[str], options: Mapping[str, Any]
    ) -> None:
        try:
            signature_of(function).bind(*arguments, **options)
        except TypeError as error:
            call = ", ".join([*arguments, *(f"{key}={value!r}" for key, value in options.items())])
            raise InputError(
                f"dann.objectives: {self._name} cannot be called as {self._name}({call}): {error}. "
                "Check its arguments and its `options`."
            ) from None


def _takes_batch(function: Callable[..., Any], options: Mapping[str, Any]) -> bool:
    """Whether it needs one positional argument. One named `batch` settles the matter."""
    required = [
        name
        for name, parameter in signature_of(function).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        and parameter.default is parameter.empty
        and name not in options
    ]
    return len(required) == 1 or required[:1] == ["batch"]


def no_penalty(source: Tensor, target: Tensor) -> Tensor:
    """The control: an objective's training in every way, but with nothing added to the loss."""
    return source.new_zeros(())
