"""Samples: scaled inputs and their labels. These tasks are cheap, and never stored."""

import numpy as np

from shiftbound._support.errors import InputError
from shiftbound.data.splits import split_rows
from shiftbound.features.scaling import scaled
from shiftbound.pipeline.artifacts import Model, RawFeatures, Sample, UnlabelledSample
from shiftbound.settings.base import Scaling


def whole(features: RawFeatures, output: str, scaling: Scaling) -> Sample:
    if output not in features.outputs:
        raise InputError(f"weights: this model has no '{output}' output. Use features: bert_mean.")
    inputs = scaled(features.outputs[output], scaling)
    if not np.isfinite(inputs).all():
        raise InputError(
            "features: the encoder gave values that are not finite. Check its weights."
        )
    return Sample.of_domain(features, inputs, features.labels)


def part(sample: Sample, share: float, side: int, seed: int, max_rows: int | None) -> Sample:
    """One side of a random split; side 0 has `share` of the rows."""
    return sample.take(split_rows(len(sample.inputs), share, seed, sample.groups)[side][:max_rows])


def union(samples: list[Sample]) -> Sample:
    """Of samples that each come from one domain."""
    labelled = all(sample.labels is not None for sample in samples)
    groups = [len(samples) * s.groups + n for n, s in enumerate(samples) if s.groups is not None]
    return Sample(
        np.concatenate([sample.inputs for sample in samples]),
        np.concatenate([sample.known_labels for sample in samples]) if labelled else None,
        common_classes(*samples),
        [sample.domains[0] for sample in samples],
        np.concatenate([s.identity + np.array([index, 0]) for index, s in enumerate(samples)]),
        samples[0].numeric,
        np.concatenate(groups) if groups else None,
    )


def without_labels(sample: Sample) -> UnlabelledSample:
    """The rows' positions go too, since files are often sorted by class."""
    return UnlabelledSample(sample.inputs, sample.classes, sample.numeric, sample.groups)


def common_classes(*artifacts: Sample | Model) -> list[str]:
    first, *others = [artifact.classes for artifact in artifacts]
    for other in others:
        if other != first:
            raise InputError(
                f"The domains have different classes: {sorted(set(first) ^ set(other))} are "
                "missing from one of them. Give every domain the same class folders."
            )
    return first
