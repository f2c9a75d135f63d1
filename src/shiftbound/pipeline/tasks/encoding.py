"""Features, computed once per domain."""

from pathlib import Path

from shiftbound._support import references
from shiftbound._support.signatures import signature_of
from shiftbound.pipeline.artifacts import RawDomain, RawFeatures
from shiftbound.pipeline.tasks.device import DEVICE
from shiftbound.pipeline.tasks.reading import unpack_domain
from shiftbound.pipeline.tasks.vocabulary import Vocabulary


def features(
    domain: RawDomain,
    encoder: str,
    weights: Path | None,
    vocabulary: Vocabulary | None,
    image_size: int | None,
    precision: str | None,
    pooling: str | None,
) -> RawFeatures:
    """Call the encoder on the rows, with those of the other arguments that it takes."""
    function = references.load(encoder)
    offered = {
        "device": DEVICE.get(),
        "weights": weights,
        "vocabulary": vocabulary and vocabulary.ngrams,
        "image_size": image_size,
        "precision": precision,
        "pooling": pooling,
    }
    taken = signature_of(function).parameters
    arguments = {name: value for name, value in offered.items() if name in taken}
    outputs = function(unpack_domain(domain).items, **arguments)
    return RawFeatures(domain.name, outputs, domain.labels, domain.positions, domain.classes)
