"""Rows with labels and rows without. Label-free code takes the second type."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


@dataclass(frozen=True)
class Unlabelled:
    """Rows without labels: all that a label-free function is given of a target.

    Parameters
    ----------
    inputs : Tensor of shape (rows, ...)
        The features, on the device to compute on.

    Examples
    --------
    >>> len(Unlabelled(torch.zeros(3, 5)))
    3
    """

    inputs: Tensor
    groups: NDArray[np.int64] | None = None
    """For each row, its group. A held-out divergence keeps a group's rows in one half."""

    def __len__(self) -> int:
        return len(self.inputs)


@dataclass(frozen=True)
class Labelled:
    """Rows with their classes.

    Parameters
    ----------
    inputs : Tensor of shape (rows, ...)
        The features, on the device to compute on.
    labels : Tensor of shape (rows,)
        Class indices, as int64.

    Examples
    --------
    >>> sample = Labelled(torch.zeros(3, 5), torch.tensor([0, 1, 1]))
    >>> hasattr(sample.unlabelled(), "labels")
    False
    """

    inputs: Tensor
    labels: Tensor
    """Class indices, as int64."""

    def __len__(self) -> int:
        return len(self.inputs)

    def unlabelled(self) -> Unlabelled:
        return Unlabelled(self.inputs)


@dataclass(frozen=True)
class Pooled:
    """The rows of a source and then a target, weighted so that each domain counts the same."""

    inputs: Tensor
    in_target: Tensor
    weights: Tensor

    @classmethod
    def of(cls, source: Tensor, target: Tensor) -> Pooled:
        inputs = torch.cat([source, target])
        in_target = torch.arange(len(inputs), device=inputs.device) >= len(source)
        sizes = torch.where(in_target, len(target), len(source))
        return cls(inputs, in_target, len(inputs) / (2 * sizes))

    @property
    def directions(self) -> Tensor:
        """Where critics should disagree: in direction 0 on the target, in 1 on the source."""
        return torch.stack([self.in_target, ~self.in_target])

    def gap(self, values: Tensor) -> Tensor:
        """The mean over the target minus the mean over the source, along the last axis."""
        values = values.double()
        return values[..., self.in_target].mean(-1) - values[..., ~self.in_target].mean(-1)
