"""Deterministic models: made, trained on the source, and scored."""

from typing import Any

import numpy as np

from shiftbound.pipeline.artifacts import (
    NO_LABELS,
    Blueprint,
    Errors,
    Model,
    Predictions,
    Sample,
    UnlabelledSample,
)
from shiftbound.pipeline.tasks.sampling import common_classes
from shiftbound.settings.schedule import Schedule


def untrained(
    sample: UnlabelledSample, architecture: str, options: dict[str, Any], seed: int
) -> Model:
    from shiftbound.pipeline.tasks import tensors

    blueprint = Blueprint(
        architecture=architecture,
        options=options,
        shape=list(sample.inputs.shape[1:]),
        classes=len(sample.classes),
        part="",
    )
    return Model(tensors.weights_of(tensors.build(blueprint, seed)), blueprint, sample.classes)


def classifier(start: Model, source: Sample, schedule: Schedule, seed: int) -> Model:
    from shiftbound.pipeline.tasks import tensors
    from shiftbound.training.supervised import train_classifier

    trained = train_classifier(tensors.network(start), tensors.labelled(source), schedule, seed)
    return tensors.as_model(trained, start)


def predictions(model: Model, sample: Sample) -> Predictions:
    from shiftbound.pipeline.tasks import tensors

    scores = tensors.network(model).evaluate(tensors.tensor(sample.inputs))[0]
    probabilities = scores.softmax(1).cpu().numpy()
    return Predictions(probabilities, sample.labels, model.classes, sample.domains, sample.identity)


def errors(model: Model, source: Sample, target: Sample) -> Errors:
    from shiftbound.measures.risk import predict, risk
    from shiftbound.pipeline.tasks import tensors

    common_classes(model, source, target)
    network, labels = tensors.network(model), source.known_labels
    source_error = risk(network, tensors.labelled(source))
    majority_error = float(1 - np.bincount(labels).max() / len(labels))
    known = len(labels), len(target.inputs), majority_error, source_error
    if target.labels is None:
        return Errors({}, *known, target_error=None, error_gap=None, note=NO_LABELS)
    wrong = predict(network, tensors.tensor(target.inputs))[0].cpu().numpy() != target.labels
    error = float(wrong.mean())
    return Errors({"target": wrong}, *known, error, abs(error - source_error), note="")
