"""Adaptability, on the samples and on hold-out rows. These tasks see target labels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from shiftbound.pipeline.artifacts import Array, Artifact, Model, Sample
from shiftbound.pipeline.tasks.sampling import common_classes
from shiftbound.settings.schedule import Schedule

if TYPE_CHECKING:
    from shiftbound.networks.stack import Stack


@dataclass(frozen=True)
class Adaptability(Artifact):
    adaptability: float


@dataclass(frozen=True)
class Minimiser(Adaptability):
    """The model with the least joint error found, by its predictions on the two samples."""

    on_first: Array
    on_second: Array


@dataclass(frozen=True)
class HoldOut(Artifact):
    """Such a model's errors on rows of each sample that it did not train on."""

    errors: list[float]
    rows: list[int]
    parameters: int


def minimiser(template: Model, samples: list[Sample], schedule: Schedule, seed: int) -> Minimiser:
    from shiftbound.measures.risk import predict, risk
    from shiftbound.pipeline.tasks import tensors

    network = _train(template, samples, schedule, seed)
    sides = [tensors.labelled(sample) for sample in samples]
    first, second = (predict(network, side.inputs)[0].cpu().numpy() for side in sides)
    return Minimiser(sum(risk(network, side) for side in sides), first, second)


def score_minimiser(
    model: Model, samples: list[Sample], schedule: Schedule, seed: int
) -> Minimiser:
    """Among the linear heads on the model's scores (Corollary 1)."""
    from shiftbound.measures import scores
    from shiftbound.pipeline.tasks import tensors

    first, second = map(tensors.labelled, samples)
    found = scores.score_minimiser(tensors.network(model), first, second, schedule, seed)
    predicted = [classes.cpu().numpy() for classes in found]
    errors = [(p != s.known_labels).mean() for p, s in zip(predicted, samples, strict=True)]
    return Minimiser(float(sum(errors)), predicted[0], predicted[1])


def hold_out(
    template: Model, samples: list[Sample], unseen: list[Sample], schedule: Schedule, seed: int
) -> HoldOut:
    from shiftbound.measures.risk import risk
    from shiftbound.pipeline.tasks import tensors

    network = _train(template, samples, schedule, seed)
    sides = [tensors.labelled(sample) for sample in unseen]
    errors = [risk(network, side) for side in sides]
    return HoldOut(errors, [len(side) for side in sides], network.parameters_per_member)


def _train(template: Model, samples: list[Sample], schedule: Schedule, seed: int) -> Stack:
    from shiftbound.measures.adaptability import joint_minimiser
    from shiftbound.pipeline.tasks import tensors

    common_classes(*samples)
    first, second = map(tensors.labelled, samples)
    return joint_minimiser(tensors.network(template), first, second, schedule, seed)
