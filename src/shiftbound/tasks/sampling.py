"""Samples: scaled inputs and their labels. These tasks are cheap, and never stored."""

import numpy as np

from shiftbound._support.errors import InputError
from shiftbound.data.splits import split_rows
from shiftbound.features.scaling import scaled
from shiftbound.settings.encoders import Scaling
from shiftbound.study.result import Result

NO_LABELS = "the target has no labels"


def whole(features: Result, output: str, scaling: Scaling) -> Result:
    if output not in features.arrays:
        raise InputError(f"weights: this model has no '{output}' output. Use features: bert_mean.")
    inputs = scaled(features.arrays[output], scaling)
    if not np.isfinite(inputs).all():
        raise InputError(
            "features: the encoder gave values that are not finite. Check its weights."
        )
    return Result({"inputs": inputs, "labels": features.arrays["labels"]}, **features.values)


def part(sample: Result, share: float, side: int, seed: int, max_rows: int | None = None) -> Result:
    """One side of a random split; side 0 has `share` of the rows."""
    rows = split_rows(len(sample.arrays["inputs"]), share, seed)[side][:max_rows]
    return Result({name: array[rows] for name, array in sample.arrays.items()}, **sample.values)


def union(samples: list[Result]) -> Result:
    classes = common_classes(*samples)
    arrays = {name: np.concatenate([s.arrays[name] for s in samples]) for name in samples[0].arrays}
    return Result(arrays, **samples[0].values | {"classes": classes})


def without_labels(sample: Result) -> Result:
    """All that a label-free task is given of a target."""
    return Result({"inputs": sample.arrays["inputs"]}, **sample.values)


def common_classes(*results: Result) -> list[str]:
    first, *others = [result.values["classes"] for result in results]
    for other in others:
        if other != first:
            raise InputError(
                f"The domains have different classes: {sorted(set(first) ^ set(other))} are "
                "missing from one of them. Give every domain the same class folders."
            )
    return list(first)
