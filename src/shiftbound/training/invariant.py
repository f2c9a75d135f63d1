"""Domain-invariant classifiers, trained by DANN (Ganin et al. 2016) as in Chuang et al."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from shiftbound._support.seeds import derive_seed
from shiftbound.networks.divided import discriminator
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.settings.proxy import InvariantSchedule
from shiftbound.settings.schedule import Schedule
from shiftbound.training.batches import Batch
from shiftbound.training.engine import Loss, fit
from shiftbound.training.losses import ReverseGradient, cross_entropy, entropy, ramp
from shiftbound.training.samples import Labelled, Unlabelled


@dataclass(frozen=True)
class Classifier:
    """Networks and, if they are domain-invariant, the discriminators that they trained against."""

    network: Stack
    discriminator: Stack | None = None

    @property
    def parts(self) -> list[Stack]:
        return [self.network] if self.discriminator is None else [self.network, self.discriminator]

    def members(self, index: Collection[int]) -> Classifier:
        return Classifier(*(part.members([*index]) for part in self.parts))

    def loss(
        self, source: Tensor, labels: Tensor, target: Tensor | None, alpha: float, training: bool
    ) -> tuple[Tensor, Tensor]:
        """Source cross-entropy plus the discriminator's loss on each domain.

        The encoder gets the gradient of the latter reversed and scaled by `alpha`. Also returns
        the encodings of the source rows, then the target's.
        """
        encoder, batches = self.network.part("encoder"), [source]
        if target is not None:
            # Batch norm must treat each domain by itself. Without it, one pass is quicker.
            has_statistics = training and any(True for _ in encoder.template.buffers())
            batches = [source, target] if has_statistics else [torch.cat([source, target])]
        latent = torch.cat([encoder.run(rows[None], training) for rows in batches], 1)
        scores = self.network.part("predictor").run(latent[:, : len(source)], training)
        loss = cross_entropy(scores, labels).mean(1)
        if self.discriminator is not None:
            guesses = self.discriminator.run(ReverseGradient.apply(latent, alpha), training)
            sides = _domain_losses(guesses[:, : len(source)], guesses[:, len(source) :])
            loss = loss + sides[0].mean(1) + sides[1].mean(1)
        return loss, latent

    def source_error(self, source: Labelled) -> Tensor:
        return (self.network.evaluate(source.inputs).argmax(2) != source.labels).double().mean(1)

    @torch.no_grad()
    def domain_losses(self, source: Unlabelled, target: Unlabelled) -> tuple[Tensor, Tensor]:
        """The discriminator's loss on each side, as (members, rows). Without one it is ln 2."""
        encoder = self.network.part("encoder")
        return _domain_losses(
            *(
                side.inputs.new_zeros(len(self.network), len(side), 2)
                if self.discriminator is None
                else self.discriminator.run(encoder.evaluate(side.inputs), False)
                for side in (source, target)
            )
        )

    def jensen_shannon(self, source: Unlabelled, target: Unlabelled) -> Tensor:
        """ln 2 minus the discriminator's balanced loss, floored at 0: an estimate from below."""
        return jensen_shannon(*self.domain_losses(source, target))

    def objective(self, source: Labelled, target: Unlabelled, alpha: float) -> Tensor:
        """Source error + alpha x Jensen-Shannon: what a check model must keep low."""
        return self.source_error(source) + alpha * self.jensen_shannon(source.unlabelled(), target)


def with_discriminator(network: Stack, example: Tensor, seed: int = 0, **shape: Any) -> Classifier:
    """Pair networks with new discriminators, ready for `train_invariant`.

    Parameters
    ----------
    network : Stack
        Of `Network`s.
    example : Tensor
        Some rows, whose encodings give the discriminator's input shape.
    seed : int, default 0
        Of its initial weights.
    **shape
        The arguments of `shiftbound.networks.divided.discriminator`.

    Returns
    -------
    Classifier
        With one discriminator for each network.

    Examples
    --------
    >>> from shiftbound.networks.divided import dense
    >>> network = Stack.of(dense((3,), 2, 1, 1, 8))
    >>> len(with_discriminator(network, torch.zeros(2, 3), width=8, depth=1).discriminator)
    1
    """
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
    """Train a copy of `start` by DANN.

    The predictor minimises the source cross-entropy L_y, the discriminator its losses L_S + L_T on
    the two domains, and the encoder L_y - a (L_S + L_T). The weight a rises from 0 to `alpha` as
    2 / (1 + exp(-10 p)) - 1, where p is the share of the steps done. A schedule's `entropy`
    adds the entropy of the predictions on the target, eased in likewise.

    Parameters
    ----------
    start
        The networks to start from; see `with_discriminator`. They are not changed.
    source
        The rows to learn the classes from.
    validation
        Other source rows. They choose the epoch if the schedule's `keep` is "best_on_source".
    target
        The rows to align with the source. Without them this is plain supervised learning.
    alpha
        The final weight of the reversed gradient.
    schedule, seed
        The optimiser, and the seed of the batches and of dropout.
    checkpoints
        Epochs. If given, a single network is returned as a stack of its states after each.

    Returns
    -------
    Classifier
        The trained networks and discriminators.

    Examples
    --------
    >>> from shiftbound.networks.divided import dense
    >>> X = torch.randn(64, 3)
    >>> source = Labelled(X, (X[:, 0] > 0).long())
    >>> start = with_discriminator(Stack.of(dense((3,), 2, 1, 1, 8)), X, width=8, depth=1)
    >>> model = train_invariant(start, source, source, Unlabelled(X + 1))
    >>> model.network.evaluate(X).shape
    torch.Size([1, 64, 2])

    References
    ----------
    Ganin et al. (2016), Domain-Adversarial Training of Neural Networks.
    Chuang, Torralba and Jegelka (2020), Appendix D.
    """
    schedule = InvariantSchedule.model_validate(schedule, from_attributes=True)
    model = start.members(range(len(start.network)))
    kept = start.members([0] * len(checkpoints) or range(len(start.network)))
    least = torch.ones(len(start.network), dtype=torch.float64, device=start.network.device)

    def objective(batch: Batch) -> Loss:
        rows = batch.rows[1]
        others = None if target is None else target.inputs[batch.rows[2]]
        strength = alpha * ramp(batch.progress)
        loss, latent = model.loss(source.inputs[rows], source.labels[rows], others, strength, True)
        if others is not None and schedule.entropy:
            scores = model.network.part("predictor").run(latent[:, len(rows) :], training=True)
            loss = loss + schedule.entropy * ramp(batch.progress) * entropy(scores).mean(1)
        return Loss(loss)

    def remember(epoch: int) -> None:
        if checkpoints:
            slots = torch.tensor([epoch == chosen for chosen in checkpoints], device=least.device)
        else:
            errors = model.source_error(validation)
            slots = errors <= least
            least[slots] = errors[slots]
        for copy, current in zip(kept.parts, model.parts, strict=True):
            for name, value in copy.state.items():
                value[slots] = current.state[name].detach().expand_as(value)[slots]

    sizes = epoch_sizes(schedule, source, *([] if target is None else [target]))
    if not checkpoints and schedule.keep == "last":
        fit(model.parts, objective, sizes, schedule, seed)
        return model
    fit(model.parts, objective, sizes, schedule, seed, remember)
    return kept


def epoch_sizes(schedule: InvariantSchedule, source: Labelled, *others: Unlabelled) -> list[int]:
    """The `sizes` of a fit: the rows of an epoch, then the source's and the other samples'."""
    return [schedule.epoch_rows(len(source)), len(source), *map(len, others)]


def jensen_shannon(on_source: Tensor, on_target: Tensor) -> Tensor:
    """From a discriminator's losses on each side, as (members, rows)."""
    return (math.log(2) - (on_source.mean(1) + on_target.mean(1)) / 2).clamp_min(0)


def _domain_losses(on_source: Tensor, on_target: Tensor) -> tuple[Tensor, Tensor]:
    return -on_source.log_softmax(2)[..., 0], -on_target.log_softmax(2)[..., 1]
