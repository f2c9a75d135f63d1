"""Raw domains: read, deduplicated and shuffled once, and packed into arrays."""

import tarfile
import zipfile
import zlib
from itertools import pairwise
from pathlib import Path

import numpy as np

from shiftbound._support import references
from shiftbound._support.errors import InputError
from shiftbound.data.domain import Domain
from shiftbound.study.result import Result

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


def read_domain(reader: str, path: Path, domain: str, max_rows: int | None) -> Result:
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
    result = pack_domain(distinct.shuffled(max_rows))
    result.values |= {"rows_read": len(found), "duplicates": len(found) - len(distinct)}
    return result


def pack_domain(domain: Domain) -> Result:
    if isinstance(domain.items, list):
        ends = np.cumsum([0, *map(len, domain.items)])
        arrays = {"bytes": np.frombuffer(b"".join(domain.items), np.uint8), "ends": ends}
    else:
        arrays = {"pixels": domain.items}
    return Result(
        arrays | {"labels": domain.labels}, classes=list(domain.classes), rows=len(domain)
    )


def unpack_domain(result: Result) -> Domain:
    arrays, classes = result.arrays, tuple(result.values["classes"])
    if "pixels" in arrays:
        return Domain(arrays["pixels"], arrays["labels"], classes)
    items = [arrays["bytes"][start:end].tobytes() for start, end in pairwise(arrays["ends"])]
    return Domain(items, arrays["labels"], classes)
