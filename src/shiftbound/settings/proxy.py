"""Settings of the analyses of Chuang et al. The defaults are theirs for Office-31."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from shiftbound.settings.base import Confidence, Modality, Settings, Share
from shiftbound.settings.schedule import Schedule


class InvariantSchedule(Schedule):
    optimiser: Literal["sgd", "adam"] = "adam"
    epochs: int = Field(100, ge=1, le=100_000)
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 3e-4
    decay_after: Share = 1.0
    stop_error: Share = 0.0


class DisagreementSchedule(InvariantSchedule):
    epochs: int = Field(20, ge=1, le=100_000)
    learning_rate: PositiveFloat = 1e-4


class Search(Settings):
    """How disagreement is maximised within the set of check models (Algorithm 1)."""

    alpha: NonNegativeFloat = 1.0
    """The weight of the Jensen-Shannon divergence beside the source error."""
    penalty: PositiveFloat = 50.0
    """The weight of that sum beside the disagreement: the paper's lambda."""
    relative_slack: NonNegativeFloat = 0.1
    least_slack: NonNegativeFloat = 0.015
    """A check model is feasible while the sum is within the larger slack of its first value."""
    training: DisagreementSchedule = DisagreementSchedule()


class Sweeps(Settings):
    encoder_depths: tuple[PositiveInt, ...] = (1, 2, 4, 6, 8, 10, 12)
    fixed_predictor_depth: PositiveInt = 2
    """The predictor's depth while the encoder's varies."""
    encoder_widths: tuple[PositiveInt, ...] = ()
    predictor_depths: tuple[PositiveInt, ...] = ()
    predictor_widths: tuple[PositiveInt, ...] = ()
    mlp_depths: tuple[PositiveInt, ...] = ()
    """Depths of an MLP encoder, to compare with a convolutional one."""
    divisions: tuple[PositiveInt, ...] = Field((2, 4, 6, 8, 10, 12), min_length=1)
    """Encoder depths within the fixed total `depth`."""
    second_level: tuple[PositiveInt, ...] = Field((4, 8), min_length=1)
    """The divisions of the check models that judge the others."""


class ProxySettings(Settings):
    network: Literal["dense", "convolutional"] = "dense"
    width: int = Field(256, ge=2)
    depth: PositiveInt = 14
    """Layers of encoder and predictor together; of a convolutional network, its convolutions."""
    division: PositiveInt = 6
    """The encoder's depth in candidates and in standard check models."""
    complex_division: PositiveInt | None = 12
    """The encoder's depth in complex check models; null leaves them out."""
    source_held_out: Confidence = 0.2
    target_held_out: Confidence = 0.5
    """Shares of rows that no network trains on. Estimates and true errors are scored on them."""
    checkpoints: int = Field(10, ge=2)
    """The epochs, evenly spaced, among which early stopping chooses."""
    training: InvariantSchedule = InvariantSchedule()
    search: Search = Search()
    sweeps: Sweeps = Sweeps()


PRESETS: dict[Modality, ProxySettings] = {
    "images": ProxySettings(),
    "text": ProxySettings(),
    "table": ProxySettings(),
    "ngrams": ProxySettings(
        width=128,
        depth=8,
        division=4,
        complex_division=7,
        training=InvariantSchedule(epochs=50, learning_rate=1e-3),
        sweeps=Sweeps(
            encoder_depths=(1, 2, 3, 4, 5, 6, 7),
            fixed_predictor_depth=4,
            divisions=(1, 2, 3, 4, 5, 6, 7),
            second_level=(3, 5),
        ),
    ),
    "pixels": ProxySettings(
        network="convolutional",
        width=128,
        depth=7,
        division=4,
        complex_division=6,
        training=InvariantSchedule(learning_rate=1e-3),
        search=Search(alpha=0.1),
        sweeps=Sweeps(
            encoder_depths=(2, 3, 4, 5, 6, 7, 8),
            fixed_predictor_depth=1,
            encoder_widths=(32, 64, 128, 256),
            predictor_depths=(1, 2, 4, 6, 8),
            predictor_widths=(32, 64, 128, 256),
            mlp_depths=(2, 3, 4, 5, 6, 7, 8),
            divisions=(2, 3, 4, 5, 6),
            second_level=(3, 5),
        ),
    ),
}
