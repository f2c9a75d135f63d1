"""Settings of the analyses of Chuang et al.

The classes' defaults are the paper's for Office-31. A study starts from `proxy_settings`.
"""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from shiftbound.settings.base import Confidence, Modality, Settings, Share
from shiftbound.settings.schedule import Schedule


class InvariantSchedule(Schedule):
    optimiser: Literal["sgd", "adam"] = "adam"
    epochs: int = Field(100, ge=1, le=100_000)
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 3e-4
    decay_after: Share = 1.0
    stop_error: Share = 0.0
    keep: Literal["last", "best_on_source"] = "best_on_source"
    """Which epoch's network to keep. The best on held-out source rows is often not yet aligned."""
    min_epoch_steps: NonNegativeInt = 0
    """An epoch is a pass over the source, or several if it would have fewer steps than this.
    Giving `epochs` alone sets it to 0."""
    entropy: NonNegativeFloat = 0.0
    """In DANN, the final weight of the entropy of the predictions on the target."""

    def epoch_rows(self, source_rows: int) -> int:
        return max(source_rows, self.min_epoch_steps * self.batch_size)


class DisagreementSchedule(InvariantSchedule):
    epochs: int = Field(20, ge=1, le=100_000)
    learning_rate: PositiveFloat = 1e-4


class Search(Settings):
    """How disagreement is maximised within the set of check models (Algorithm 1)."""

    alpha: NonNegativeFloat = 1.0
    """The weight of the Jensen-Shannon divergence beside the source error."""
    penalty: PositiveFloat = 50.0
    """The weight of that sum beside the disagreement: the paper's lambda."""
    max_divergence: NonNegativeFloat = 0.35
    """A check model has aligned the domains if its Jensen-Shannon divergence is at most this.
    The largest possible is ln 2, or .69."""
    epsilon: PositiveFloat | None = None
    """The paper's absolute limit on the sum. No one value suits tasks of every difficulty."""
    standard_errors: NonNegativeFloat = 1.0
    relative_slack: NonNegativeFloat = 0.0
    least_slack: NonNegativeFloat = 0.0
    """The sum may rise above its start by the largest of three slacks: a number of standard errors,
    a share of the start, and this amount."""
    training: DisagreementSchedule = DisagreementSchedule()


class Discriminator(Settings):
    """Its dense hidden layers. The network `convolutional` has the paper's in their place."""

    width: PositiveInt = 256
    depth: PositiveInt = 6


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
    preset: Literal["tuned", "paper"] = "tuned"
    """Which defaults the other keys change. Both depend on the kind of data."""
    network: Literal["dense", "convolutional", "normalised", "compact"] = "dense"
    """The first two are the paper's. The others are their relatives that adapt in few steps."""
    width: int = Field(256, ge=2)
    depth: PositiveInt = 14
    """Layers of encoder and predictor together; of a convolutional network, its convolutions."""
    division: PositiveInt = 6
    """The encoder's depth in candidates and in standard check models."""
    predictor_depth: PositiveInt | None = None
    """Their predictor's depth. With null, or if only `depth` is given, it is depth - division."""
    complex_division: PositiveInt | None = 12
    """The encoder's depth in complex check models; null leaves them out."""
    source_held_out: Confidence = 0.2
    target_held_out: Confidence = 0.5
    """Shares of rows that no network trains on. Estimates and true errors are scored on them."""
    checkpoints: int = Field(10, ge=2)
    """The epochs, evenly spaced, among which early stopping chooses."""
    discriminator: Discriminator = Discriminator()
    training: InvariantSchedule = InvariantSchedule()
    search: Search = Search()
    sweeps: Sweeps = Sweeps()

    @property
    def takes_images(self) -> bool:
        return self.network in ("convolutional", "compact")


_PAPER: dict[Modality, ProxySettings] = {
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
_TUNED_ON_FEATURES = ProxySettings(
    network="normalised",
    division=1,
    predictor_depth=1,
    discriminator=Discriminator(width=256, depth=2),
    training=InvariantSchedule(
        epochs=20, batch_size=64, learning_rate=3e-4, min_epoch_steps=20, keep="last"
    ),
    search=Search(alpha=0.5, training=DisagreementSchedule(epochs=5, min_epoch_steps=10)),
)
_TUNED_ON_PIXELS = ProxySettings(
    network="compact",
    width=48,
    division=2,
    predictor_depth=1,
    discriminator=Discriminator(width=128, depth=2),
    training=InvariantSchedule(
        epochs=14,
        batch_size=32,
        learning_rate=3e-3,
        beta1=0.5,
        decay_after=0.8,
        decay_factor=0.2,
        min_epoch_steps=100,
        entropy=0.5,
        keep="last",
    ),
    search=Search(alpha=1.0, training=DisagreementSchedule(epochs=2)),
)


def proxy_settings(modality: Modality, changes: ProxySettings) -> ProxySettings:
    """The preset that `changes` names, for this kind of data, with the keys that it was given."""
    settings = _PAPER[modality]
    if changes.preset == "tuned":
        settings = settings.overlaid(
            _TUNED_ON_PIXELS if modality == "pixels" else _TUNED_ON_FEATURES
        )
    # A depth or a number of epochs that is given means just that.
    plain: dict[str, Any] = {}
    if "depth" in changes.model_fields_set:
        plain["predictor_depth"] = None
    if "epochs" in changes.training.model_fields_set:
        plain["training"] = {"min_epoch_steps": 0}
    if "epochs" in changes.search.training.model_fields_set:
        plain["search"] = {"training": {"min_epoch_steps": 0}}
    return settings.overlaid(ProxySettings(**plain)).overlaid(changes)
