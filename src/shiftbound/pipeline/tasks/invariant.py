"""Candidates and check models of Chuang et al. Training sees no target label."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from shiftbound.pipeline.artifacts import Array, Artifact, Model, Sample, UnlabelledSample
from shiftbound.pipeline.tasks.sampling import common_classes
from shiftbound.settings.proxy import InvariantSchedule

if TYPE_CHECKING:
    from shiftbound.training.invariant import Classifier


@dataclass(frozen=True)
class InvariantModel(Model):
    discriminator: dict[str, Array]
    """The weights of the one that it trained against, if any."""
    discriminator_shape: dict[str, int]
    epochs: list[int]
    """If its members are one network's checkpoints, their epochs."""


@dataclass(frozen=True)
class ErrorsByMember(Artifact):
    source_error: list[float]
    target_error: list[float]
    confidence_score: list[float]
    """The estimate of Elsahar and Galle (2019)."""
    majority_error: list[float]
    epoch: list[int]


@dataclass(frozen=True)
class HeldOutErrors(ErrorsByMember):
    wrong: Array
    """On the target, as (members, rows)."""


def invariant(
    start: Model,
    source: Sample,
    validation: Sample,
    target: UnlabelledSample | None,
    alpha: float,
    discriminator_shape: dict[str, int],
    checkpoints: list[int],
    schedule: InvariantSchedule,
    seed: int,
) -> InvariantModel:
    """By DANN, or without a target, by supervised learning."""
    from shiftbound.measures.feasibility import half
    from shiftbound.pipeline.tasks import tensors
    from shiftbound.training.invariant import Classifier, train_invariant, with_discriminator

    network, rows = tensors.network(start), tensors.labelled(source)
    model = Classifier(network)
    if target:
        model = with_discriminator(network, rows.inputs, seed, **discriminator_shape)
    others = tensors.unlabelled(target) if target else None
    # An epoch chosen on the rows that give Algorithm 1 its start value would make that too low.
    choosing = half(tensors.labelled(validation), "test")
    trained = train_invariant(model, rows, choosing, others, alpha, schedule, seed, checkpoints)
    critic = None if checkpoints else trained.discriminator
    return InvariantModel(
        tensors.weights_of(trained.network),
        start.blueprint,
        start.classes,
        tensors.weights_of(critic) if critic else {},
        discriminator_shape,
        checkpoints,
    )


def held_out_errors(model: InvariantModel, source: Sample, target: Sample) -> HeldOutErrors:
    from shiftbound.pipeline.tasks import tensors

    common_classes(model, source, target)
    network = tensors.network(model)
    errors, confidences = [], []
    for sample in map(tensors.labelled, (source, target)):
        confidence, predicted = network.evaluate(sample.inputs).softmax(2).max(2)
        errors.append((predicted != sample.labels).double().mean(1))
        confidences.append(confidence.mean(1))
    labels = tensors.labelled(source).labels
    return HeldOutErrors(
        source_error=errors[0].tolist(),
        target_error=errors[1].tolist(),
        confidence_score=(errors[0] + confidences[0] - confidences[1]).tolist(),
        majority_error=[1 - int(labels.bincount().max()) / len(labels)] * len(network),
        epoch=model.epochs,
        wrong=(predicted != sample.labels).cpu().numpy(),
    )


def with_its_discriminator(model: InvariantModel, example: Sample) -> Classifier:
    from shiftbound.pipeline.tasks import tensors
    from shiftbound.training.invariant import Classifier, with_discriminator

    network = tensors.network(model)
    if not model.discriminator:
        return Classifier(network)
    blank = with_discriminator(
        network, tensors.tensor(example.inputs), **model.discriminator_shape
    ).parts[1]
    return Classifier(network, tensors.with_weights(blank, model.discriminator))
