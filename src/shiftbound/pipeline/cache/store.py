"""Results on disk: `<kind>/<key>.safetensors`, with a readable `<key>.json` beside it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from shiftbound._support.atomic import write_atomically
from shiftbound._support.errors import InputError
from shiftbound.pipeline.cache.digests import digest, file_stamp, has_settled

FORMAT_VERSION = 2
"""Format 1 has no checksums, and nothing in its header but the values."""
_SUFFIX = ".safetensors"
_UNREADABLE = (SafetensorError, OSError, ValueError, KeyError, TypeError)
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Header:
    """What is known of a result without its arrays."""

    checksum: str = ""
    """Of the arrays and the values."""
    made_from: str = ""
    """A digest of the checksums of the results that it was computed from."""
    environment: dict[str, str] = field(default_factory=dict)
    """The device, and the versions of Python and of the libraries, that computed it."""
    seconds: float = 0.0


@dataclass(frozen=True)
class Stored:
    arrays: Arrays
    values: dict[str, Any]
    header: Header


class Damaged(InputError):
    """A stored result does not match its checksum, or cannot be read."""


class Store:
    """Addresses have the form `<kind>/<key>`."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, address: str) -> Path:
        return self.root / (address + _SUFFIX)

    def save(self, address: str, result: Stored, record: dict[str, Any]) -> None:
        """`record` says what made the result. A value that is not finite is refused."""
        values = json.dumps(result.values, allow_nan=False)
        arrays = {name: np.asarray(array, order="C") for name, array in result.arrays.items()}
        content = _arrays_digest(arrays)
        header = vars(result.header) | {"checksum": digest([content, values])}
        metadata = {"values": values, "arrays": content, "header": json.dumps(header)}
        readable = json.dumps(
            {"format": FORMAT_VERSION, **record, **header}, indent=1, ensure_ascii=False
        )
        try:
            write_atomically(self.path(address).with_suffix(".json"), readable.encode())
            write_atomically(
                self.path(address), save(arrays, metadata | {"format": str(FORMAT_VERSION)})
            )
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.root}: {error.strerror}. Finished results are kept: "
                "make room and run the same command again."
            ) from error

    def load(self, address: str, arrays: bool = True) -> Stored:
        """What is read is checked against its checksum. Raises `Damaged`."""
        path = self.path(address)
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata()
                read = {name: file.get_tensor(name) for name in (file.keys() if arrays else ())}
            header = Header()
            if metadata["format"] != "1":
                header = Header(**json.loads(metadata["header"]))
                content = _arrays_digest(read) if arrays else metadata["arrays"]
                if digest([content, metadata["values"]]) != header.checksum:
                    raise ValueError("wrong checksum")
            return Stored(read, json.loads(metadata["values"]), header)
        except _UNREADABLE as error:
            raise Damaged(
                f"{path} was damaged or has gone. Run the study again to rebuild it."
            ) from error

    def remove(self, address: str) -> None:
        for suffix in (_SUFFIX, ".json"):
            self.path(address).with_suffix(suffix).unlink(missing_ok=True)

    def survey(self, addresses: Iterable[str]) -> tuple[dict[str, Header], list[str]]:
        """The headers of those results that are whole, and the addresses of the damaged.

        A file is read in full once. After that it is trusted while its size and dates stand.
        """
        memory = self.root / "digests" / "results.json"
        try:
            known = json.loads(memory.read_bytes())
        except OSError, ValueError:
            known = {}
        present = {f"{path.parent.name}/{path.stem}" for path in self.root.glob(f"*/*{_SUFFIX}")}
        whole, damaged, learned = {}, [], {}
        for address in filter(present.__contains__, addresses):
            stamp = file_stamp(self.path(address))
            if address in known and known[address][0] == stamp:
                whole[address] = Header(**known[address][1])
                continue
            try:
                whole[address] = self.load(address).header
            except Damaged:
                damaged.append(address)
                continue
            if has_settled(stamp):
                learned[address] = stamp, vars(whole[address])
        if learned:
            kept = {address: entry for address, entry in known.items() if address in present}
            write_atomically(memory, json.dumps(kept | learned).encode())
        return whole, damaged


def lineage(checksums: Iterable[str]) -> str:
    """A header's `made_from`."""
    return digest(sorted(checksums))


def _arrays_digest(arrays: Mapping[str, NDArray[Any]]) -> str:
    content = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        content.update(json.dumps([name, array.dtype.name, array.shape]).encode())
        content.update(array.reshape(-1).view(np.uint8).data)
    return content.hexdigest()
