"""Features, computed once per domain."""

import inspect
from pathlib import Path

from shiftbound._support import references
from shiftbound.study.result import Result
from shiftbound.tasks.reading import unpack_domain


def features(
    domain: Result,
    encoder: str,
    device: str,
    weights: Path | None = None,
    vocabulary: Result | None = None,
    image_size: int | None = None,
    precision: str | None = None,
) -> Result:
    """Call the encoder on the rows, with those of the other arguments that it takes."""
    function, rows = references.load(encoder), unpack_domain(domain)
    offered = {
        "device": device,
        "weights": weights,
        "vocabulary": vocabulary and vocabulary.values["ngrams"],
        "image_size": image_size,
        "precision": precision,
    }
    taken = inspect.signature(function).parameters
    arrays = function(rows.items, **{name: offered[name] for name in offered if name in taken})
    return Result(arrays | {"labels": rows.labels}, classes=list(rows.classes))
