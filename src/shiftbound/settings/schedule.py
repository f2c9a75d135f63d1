"""How one fit is optimised."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from shiftbound._support.hardware import Precision
from shiftbound.settings.base import Settings, Share


class Schedule(Settings):
    """An optimiser, and how its rate changes. The defaults are those of Sicilia et al.

    Parameters
    ----------
    optimiser : {'sgd', 'adam'}, default 'sgd'
        SGD has `momentum` (.9). `weight_decay` (0) is decoupled under Adam.
    epochs, batch_size : int, default 150 and 250
        A network stops earlier once its training error is below `stop_error` (5e-4).
    learning_rate : float, default 0.01
        It is multiplied by `decay_factor` (.1) after the share `decay_after` (2/3) of the epochs.
    precision : {'auto', 'float32', 'bfloat16'}, default 'auto'
        Of matrix multiplications in training. 'auto' is bfloat16 where that is native.

    Examples
    --------
    >>> Schedule(optimiser="adam", learning_rate=1e-3).epochs
    150
    """

    optimiser: Literal["sgd", "adam"] = "sgd"
    epochs: int = Field(150, ge=1, le=100_000)
    batch_size: PositiveInt = 250
    learning_rate: PositiveFloat = 1e-2
    momentum: float = Field(0.9, ge=0, lt=1)
    """For SGD only."""
    beta1: float = Field(0.9, ge=0, lt=1)
    """For Adam only: the decay of its mean gradient."""
    weight_decay: NonNegativeFloat = 0.0
    """Decoupled from the gradient under Adam, which makes it AdamW."""
    decay_after: Share = 2 / 3
    """The share of the epochs after which the rate is multiplied by `decay_factor`."""
    decay_factor: PositiveFloat = 0.1
    stop_error: Share = 5e-4
    """A network stops once its training error over an epoch is below this; 0 never stops."""
    precision: Precision = "auto"
    """Of matrix multiplications in training; `auto` follows the study. Evaluation is float32."""
