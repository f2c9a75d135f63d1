"""Deterministic models: made, trained on the source, and scored."""

from typing import Any

import numpy as np

from shiftbound.measures.risk import risk
from shiftbound.settings.schedule import Schedule
from shiftbound.study.result import Result
from shiftbound.tasks.packing import build, labelled, pack_model, unpack_model
from shiftbound.tasks.sampling import common_classes
from shiftbound.training.supervised import train_classifier


def untrained(sample: Result, architecture: str, options: dict[str, Any], seed: int) -> Result:
    classes, shape = sample.values["classes"], sample.arrays["inputs"].shape[1:]
    blueprint = {
        "architecture": architecture,
        "options": options,
        "shape": shape,
        "classes": len(classes),
    }
    return pack_model(build(blueprint, seed), Result(blueprint=blueprint, classes=classes))


def classifier(start: Result, source: Result, schedule: Schedule, seed: int, device: str) -> Result:
    model = train_classifier(unpack_model(start, device), labelled(source, device), schedule, seed)
    return pack_model(model, start)


def errors(model: Result, source: Result, target: Result, device: str) -> Result:
    common_classes(model, source, target)
    network, labels = unpack_model(model, device), source.arrays["labels"]
    source_error, target_error = (risk(network, labelled(s, device)) for s in (source, target))
    row = {
        "source_rows": len(labels),
        "target_rows": len(target.arrays["labels"]),
        "majority_error": float(1 - np.bincount(labels).max() / len(labels)),
        "source_error": source_error,
        "target_error": target_error,
        "error_gap": abs(target_error - source_error),
    }
    return Result(row=row)
