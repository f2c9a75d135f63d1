"""Short digests of contents."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def short_digest(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def files_digest(paths: Iterable[Path], *more: str) -> str:
    """Of the files' contents in order, whatever their names, and of any further text."""
    return short_digest(" ".join([*(short_digest(p.read_bytes()) for p in paths), *more]).encode())
