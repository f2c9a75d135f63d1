"""Raw domains: read, deduplicated and shuffled once, and packed into arrays."""

import hashlib
import math
import tarfile
import zipfile
import zlib
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.data.domain import Domain
from shiftbound.pipeline.artifacts import Artifact, RawDomain

MIN_ROWS = 8
_UNREADABLE = (
    ValueError,
    KeyError,
    OSError,
    EOFError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


def read_domain(
    reader: str, path: Path, domain: str, max_rows: int | None, reserved: float = 0.0
) -> RawDomain:
    """The last `reserved` share of the shuffled rows is left out, for `vocabulary` to count."""
    try:
        found: Domain = references.load(reader)(path, domain)
    except _UNREADABLE as error:
        raise InputError(f"Cannot read the domain '{domain}' from {path}: {error}") from error
    distinct = found.without_duplicates()
    if len(distinct) < MIN_ROWS:
        raise InputError(
            f"The domain '{domain}' in {path} has {len(distinct)} distinct rows. "
            f"It needs at least {MIN_ROWS}."
        )
    usable = len(distinct) - reserved_rows(len(distinct), reserved)
    packed = pack_domain(domain, distinct.shuffled(min(usable, max_rows or usable)))
    return replace(packed, rows_read=len(found), duplicates=len(found) - len(distinct))


def reserved_rows(rows: int, share: float) -> int:
    return math.ceil(share * rows)


def pack_domain(name: str, domain: Domain) -> RawDomain:
    if isinstance(domain.items, list):
        ends = np.cumsum([0, *map(len, domain.items)])
        items = {"bytes": np.frombuffer(b"".join(domain.items), np.uint8), "ends": ends}
    else:
        items = {"pixels": domain.items}
    classes, rows = list(domain.classes), len(domain)
    return RawDomain(name, items, domain.labels, domain.first_positions, classes, rows, rows, 0)


def unpack_domain(raw: RawDomain) -> Domain:
    if "pixels" in raw.items:
        return Domain(raw.items["pixels"], raw.labels, tuple(raw.classes), raw.positions)
    items = [raw.items["bytes"][start:end].tobytes() for start, end in pairwise(raw.items["ends"])]
    return Domain(items, raw.labels, tuple(raw.classes), raw.positions)


@dataclass(frozen=True)
class DomainSummary(Artifact):
    rows_read: int
    duplicates: int
    rows: int
    classes: int
    rows_digest: str
    """The same whether the rows came from an archive or a folder."""


def domain_summary(domain: RawDomain) -> DomainSummary:
    content = hashlib.sha256()
    for _, array in sorted((domain.items | {"labels": domain.labels}).items()):
        content.update(np.ascontiguousarray(array).data)
    counts = domain.rows_read, domain.duplicates, domain.rows, len(domain.classes)
    return DomainSummary(*counts, content.hexdigest()[:20])
