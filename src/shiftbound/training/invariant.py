"""Domain-invariant classifiers, trained by DANN (Ganin et al. 2016) as in Chuang et al."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import torch
from torch import Tensor

from shiftbound._support.seeds import derive_seed
from shiftbound.networks.divided import discriminator
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.settings.proxy import InvariantSchedule
from shiftbound.settings.schedule import Schedule
from shiftbound.training.engine import Batch, Loss, fit
from shiftbound.training.losses import ReverseGradient, cross_entropy, ramp
from shiftbound.training.samples import Labelled, Unlabelled


@dataclass(frozen=True)
class Classifier:
    """Networks and, if they are domain-invariant, the discriminators that they trained against."""

    network: Stack
    discriminator: Stack | None = None

    @property
    def parts(self) -> list[Stack]:
        return [self.network] if self.discriminator is None else [self.network, self.discriminator]

    def members(self, index: Collection[int]) -> "Classifier":
        return Classifier(*(part.members([*index]) for part in self.parts))

    def loss(
        self, source: Tensor, labels: Tensor, target: Tensor | None, alpha: float, training: bool
    ) -> tuple[Tensor, Tensor]:
        """Source cross-entropy plus the discriminator's loss, whose gradient the encoder gets
        reversed and scaled by `alpha`. Also the encodings of the source rows, then the target's.
        """
        inputs = source if target is None else torch.cat([source, target])
        latent = self.network.part("encoder").run(inputs[None], training)
        scores = self.network.part("predictor").run(latent[:, : len(source)], training)
        loss = cross_entropy(scores, labels).mean(1)
        if self.discriminator is not None:
            guesses = self.discriminator.run(ReverseGradient.apply(latent, alpha), training)
            loss = loss + _balanced_domain_loss(
                guesses[:, : len(source)], guesses[:, len(source) :]
            )
        return loss, latent

    def source_error(self, source: Labelled) -> Tensor:
        return (self.network.evaluate(source.inputs).argmax(2) != source.labels).double().mean(1)

    @torch.no_grad()
    def jensen_shannon(self, source: Unlabelled, target: Unlabelled) -> Tensor:
        """ln 2 minus the discriminator's balanced loss, floored at 0: an estimate from below."""
        if self.discriminator is None:
            return torch.zeros(len(self.network), device=self.network.device)
        encoder = self.network.part("encoder")
        guesses = (
            self.discriminator.run(encoder.evaluate(s.inputs), False) for s in (source, target)
        )
        return (math.log(2) - _balanced_domain_loss(*guesses)).clamp_min(0)

    def objective(self, source: Labelled, target: Unlabelled, alpha: float) -> Tensor:
        """Source error + alpha x Jensen-Shannon: what a check model must keep low."""
        return self.source_error(source) + alpha * self.jensen_shannon(source.unlabelled(), target)


def with_discriminator(network: Stack, example: Tensor, seed: int = 0, **shape: int) -> Classifier:
    """`network` and a new discriminator that fits its encodings of the rows `example`."""
    latent_shape = network.part("encoder").evaluate(example[:2]).shape[2:]
    with seeded(derive_seed(seed, "discriminator")):
        critics = Stack.of(*(discriminator(latent_shape, **shape) for _ in range(len(network))))
    return Classifier(network, critics.to(network.device))


def train_invariant(
    start: Classifier,
    source: Labelled,
    validation: Labelled,
    target: Unlabelled | None = None,
    alpha: float = 1.0,
    schedule: Schedule = InvariantSchedule(),
    seed: int = 0,
    checkpoints: Collection[int] = (),
) -> Classifier:
    """Train a copy of `start`, easing `alpha` in. Without a target it is plain supervised learning.

    Each member is returned as it was at the last epoch with its least source validation error.
    With `checkpoints`, a single network is returned as a stack of its states after those epochs.
    """
    model, best = (start.members(range(len(start.network))) for _ in range(2))
    if checkpoints:
        best = start.members([0] * len(checkpoints))
    least = torch.ones(len(start.network), dtype=torch.float64, device=start.network.device)

    def objective(batch: Batch) -> Loss:
        rows = batch.rows[0]
        others = None if target is None else target.inputs[batch.rows[1]]
        strength = alpha * ramp(batch.progress)
        return Loss(model.loss(source.inputs[rows], source.labels[rows], others, strength, True)[0])

    def remember(epoch: int) -> None:
        if checkpoints:
            slots = torch.tensor([epoch == chosen for chosen in checkpoints], device=least.device)
        else:
            errors = model.source_error(validation)
            slots = errors <= least
            least[slots] = errors[slots]
        for kept, current in zip(best.parts, model.parts, strict=True):
            for name, value in kept.state.items():
                value[slots] = current.state[name].detach().expand_as(value)[slots]

    sizes = [len(source)] if target is None else [len(source), len(target)]
    fit(model.parts, objective, sizes, schedule, seed, remember)
    return best


def _balanced_domain_loss(on_source: Tensor, on_target: Tensor) -> Tensor:
    return (
        -(on_source.log_softmax(2)[..., 0].mean(1) + on_target.log_softmax(2)[..., 1].mean(1)) / 2
    )
