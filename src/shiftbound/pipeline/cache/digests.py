"""Digests of settings and of data."""

import hashlib
import json
import re
import time
from pathlib import Path
from typing import Any

from shiftbound._support.atomic import write_atomically
from shiftbound.data.files import walk

_TIMESTAMP_RESOLUTION_NS = 2 * 10**9


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def content_digest(path: Path, memory: Path) -> str:
    """Of a file's bytes, or of a folder's visible files with their names.

    The answer is remembered under `memory` by the files' stamps.
    """
    files = [path]
    if path.is_dir():
        files = sorted(file for file in walk(path) if file.parent.name != "__pycache__")
    names = [file.relative_to(path).as_posix() for file in files]
    stamps = [*map(file_stamp, files)]
    note = memory / digest([str(path.resolve()), names, stamps])
    if note.exists() and re.fullmatch(b"[0-9a-f]{20}", remembered := note.read_bytes()):
        return remembered.decode()
    result = digest([names, [sha256(file) for file in files]])
    if all(map(has_settled, stamps)):
        write_atomically(note, result.encode())
    return result


def file_stamp(file: Path) -> list[int]:
    """Size, modification time and change time.

    The last cannot be set back, so new content under an old date is still noticed.
    """
    status = file.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def has_settled(stamp: list[int]) -> bool:
    """A file that has just changed could change again under the same stamp."""
    return time.time_ns() - stamp[2] > _TIMESTAMP_RESOLUTION_NS


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
