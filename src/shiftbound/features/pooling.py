"""One vector for each row, from an encoder's output."""

from pathlib import Path
from typing import Any

from torch import Tensor

from shiftbound._support.errors import InputError
from shiftbound.settings.encoders import Pooling


def pooled(output: Any, pooling: Pooling, weights: Path, mask: Tensor | None = None) -> Tensor:
    """`mask` marks the tokens that are not padding."""
    if pooling == "pooler":
        found = getattr(output, "pooler_output", output)
        if not isinstance(found, Tensor):
            raise InputError(f"pooling: {weights} has no trained pooler. Choose cls or mean.")
        return found.flatten(1).float()
    states: Tensor = output.last_hidden_state.float()
    if states.dim() == 4:  # a convolutional network's channels, rows and columns
        if pooling == "cls":
            raise InputError(f"pooling: {weights} has no first token. Choose mean or pooler.")
        return states.mean((2, 3))
    if pooling == "cls":
        return states[:, 0]
    return (
        states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1)[:, None]
    )
