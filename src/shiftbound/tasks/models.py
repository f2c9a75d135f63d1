"""Deterministic models: made, trained on the source, and scored."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file

from shiftbound._support.errors import InputError
from shiftbound.measures.risk import predict, risk
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.study.result import Result
from shiftbound.tasks.packing import build, labelled, pack_model, unpack_model
from shiftbound.tasks.sampling import NO_LABELS, common_classes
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


def checkpoint(like: Result, file: Path) -> Result:
    network = unpack_model(like, "cpu").network()
    try:
        network.load_state_dict(load_file(file))
    except (RuntimeError, SafetensorError) as error:
        raise InputError(
            f"checkpoint.file: {file} is not a state_dict of this model: {error}"
        ) from error
    return pack_model(Stack.of(network), like)


def errors(model: Result, source: Result, target: Result, device: str) -> Result:
    """Its array `wrong` marks the target's mistakes, if the target has labels."""
    common_classes(model, source, target)
    network, labels = unpack_model(model, device), source.arrays["labels"]
    source_error = risk(network, labelled(source, device))
    row = {
        "source_rows": len(labels),
        "target_rows": len(target.arrays["inputs"]),
        "majority_error": float(1 - np.bincount(labels).max() / len(labels)),
        "source_error": source_error,
    }
    if "labels" not in target.arrays:
        return Result(row=row | {"target_error": None, "error_gap": None, "note": NO_LABELS})
    rows = labelled(target, device)
    wrong = (predict(network, rows.inputs)[0] != rows.labels).cpu().numpy()
    error = float(wrong.mean())
    return Result(
        {"wrong": wrong},
        row=row | {"target_error": error, "error_gap": abs(error - source_error), "note": ""},
    )
