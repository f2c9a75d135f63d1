"""Copy one result from the store to its name in the study's folder."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import save

from shiftbound._support.atomic import write_atomically
from shiftbound.pipeline.artifacts import (
    Array,
    Artifact,
    Document,
    Model,
    Posterior,
)
from shiftbound.pipeline.cache.digests import digest
from shiftbound.pipeline.execution.specs import Work
from shiftbound.pipeline.execution.worker import Worker
from shiftbound.pipeline.publishing.folder import StudyFolder


@dataclass(frozen=True)
class Stamp:
    """Says which result a name stands for. Its file is new only when that result has changed."""

    stem: str
    suffixes: tuple[str, ...]
    address: str
    work: Work
    changed_at: float = 0
    """Snakemake ignores a new date on an input whose content is the same."""

    @property
    def json(self) -> bytes:
        return _STAMP.dump_json(self)


_STAMP = TypeAdapter(Stamp)


def stamp_file(folder: Path, stem: str, dry_run: bool = False) -> Path:
    """A dry run has stamps of its own, so that it cannot redirect a run that is under way."""
    return (
        folder.parent
        / "cache"
        / ("dry_stamps" if dry_run else "stamps")
        / folder.name
        / f"{stem}.json"
    )


def caption_file(stem: str) -> str:
    """In the study's folder. Snakemake's own report shows it."""
    return f".captions/{stem}.rst"


def fingerprint(address: str, checksums: Iterable[str]) -> str:
    """From those of the stored results that the address stands for."""
    return digest([address, sorted(checksums)])


def export(folder: str, stem: str) -> None:
    """What an export rule does."""
    write(
        StudyFolder(Path(folder)), _STAMP.validate_json(stamp_file(Path(folder), stem).read_bytes())
    )


def write(folder: StudyFolder, stamp: Stamp) -> None:
    worker = Worker(folder.store, stamp.work)
    result = worker.result(stamp.address)
    worker.check_code()
    if isinstance(result, Document):
        if (made := sorted(result.files)) != sorted(stamp.suffixes):
            raise ValueError(f"{stamp.stem} was planned as {stamp.suffixes}, but has {made}.")
        files = {stamp.stem + suffix: content.tobytes() for suffix, content in result.files.items()}
        caption = re.sub(
            r"([^\w\s]|_)", r"\\\1", " ".join(f"{result.title}. {result.caption}".split())
        )
        write_atomically(folder.path / caption_file(stamp.stem), f"{caption}\n".encode())
    else:
        arrays, values = plain_form(result)
        contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        # One entry, since safetensors writes several in no fixed order.
        files = {f"{stamp.stem}.safetensors": save(contiguous, {"shiftbound": json.dumps(values)})}
    folder.write(files, fingerprint(stamp.address, worker.checksums(stamp.address)))


def plain_form(result: Artifact) -> tuple[dict[str, Array], dict[str, object]]:
    """Arrays and metadata for other programs.

    A model is its `state_dict`. Rows are named by `domain`, an index into `domains`, and `row`.
    """
    arrays, values = result.save()
    if isinstance(result, Model):
        one = all(len(weights) == 1 for weights in result.weights.values())
        arrays = {
            name: weights[0, ...] if one else weights for name, weights in result.weights.items()
        }
        if isinstance(result, Posterior):
            arrays["posterior_scale"] = result.scale
    elif "identity" in arrays:
        arrays["domain"], arrays["row"] = arrays.pop("identity").T
    return arrays, {name: value for name, value in values.items() if value not in (None, {}, [])}
