"""Candidates and check models of Chuang et al. Training sees no target label."""

from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.study.result import Result
from shiftbound.tasks.packing import labelled, pack_model, tensor, unlabelled, unpack_model
from shiftbound.tasks.sampling import common_classes
from shiftbound.training.invariant import Classifier, train_invariant, with_discriminator

_DISCRIMINATOR = "discriminator/"


def invariant(
    start: Result,
    source: Result,
    validation: Result,
    schedule: Schedule,
    seed: int,
    device: str,
    target: Result | None = None,
    alpha: float = 0.0,
    checkpoints: tuple[int, ...] = (),
) -> Result:
    """By DANN, or without a target, by supervised learning."""
    network, rows = unpack_model(start, device), labelled(source, device)
    model = with_discriminator(network, rows.inputs, seed) if target else Classifier(network)
    others = unlabelled(target, device) if target else None
    trained = train_invariant(
        model, rows, labelled(validation, device), others, alpha, schedule, seed, checkpoints
    )
    result = pack_model(trained.network, start, epochs=checkpoints)
    critic = trained.discriminator.state if trained.discriminator and not checkpoints else {}
    arrays = {_DISCRIMINATOR + name: value.cpu().numpy() for name, value in critic.items()}
    return Result({**result.arrays, **arrays}, **result.values)


def held_out_errors(model: Result, source: Result, target: Result, device: str) -> Result:
    """One row per member, with the confidence score of Elsahar and Galle (2019)."""
    common_classes(model, source, target)
    network = unpack_model(model, device)
    errors, confidences = [], []
    for sample in (labelled(source, device), labelled(target, device)):
        confidence, predicted = network.evaluate(sample.inputs).softmax(2).max(2)
        errors.append((predicted != sample.labels).double().mean(1))
        confidences.append(confidence.mean(1))
    labels = labelled(source, device).labels
    columns = {
        "source_error": errors[0].tolist(),
        "target_error": errors[1].tolist(),
        "confidence_score": (errors[0] + confidences[0] - confidences[1]).tolist(),
        "majority_error": [1 - int(labels.bincount().max()) / len(labels)] * len(network),
    }
    columns |= {"epoch": model.values["epochs"]} if model.values["epochs"] else {}
    return Result({"wrong": (predicted != sample.labels).cpu().numpy()}, columns=columns)


def unpack_classifier(result: Result, example: Result, device: str) -> Classifier:
    network = unpack_model(result, device)
    if not any(name.startswith(_DISCRIMINATOR) for name in result.arrays):
        return Classifier(network)
    blank: Stack = with_discriminator(network, unlabelled(example, device).inputs).parts[1]
    state = {name: tensor(result.arrays[_DISCRIMINATOR + name], device) for name in blank.state}
    return Classifier(network, blank.with_state(state))
