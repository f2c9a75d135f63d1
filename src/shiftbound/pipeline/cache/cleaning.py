"""Which studies use which results, and the cache's files that none needs."""

import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from shiftbound._support.atomic import write_if_different
from shiftbound._support.errors import InputError
from shiftbound.pipeline.cache.store import Store

_RESULT = re.compile(r"(\w+/[0-9a-f]{20})\.(safetensors|json)")
_OF_JOB = re.compile(r"(?:jobs|logs|benchmarks)/(\w+/.+-[0-9a-f]{12})\.(json|done|log|tsv)")
_PARTIAL = re.compile(r".*/\.[0-9a-f]{32}\.partial")


def lock(cache: Path, study: str) -> AbstractContextManager[object]:
    """Held until it is released or dropped, or until the process ends in any way."""
    try:
        return FileLock(cache / "locks" / study).acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"The study '{study}' is running in another process. Wait for it, or stop it."
        ) from None


def note_use(store: Store, study: str, addresses: Collection[str]) -> None:
    write_if_different(
        store.root / "studies" / f"{study}.txt", "\n".join(sorted(addresses)).encode()
    )


def release(store: Store, study: str, addresses: set[str]) -> tuple[int, int]:
    """Remove the results that no other study uses. Gives the numbers removed and spared."""
    used = {file.stem: set(file.read_text().split()) for file in store.root.glob("studies/*.txt")}
    note_use(store, study, used.pop(study, set()) - addresses)
    present = {address for address in addresses if store.path(address).exists()}
    unused = present.difference(*used.values())
    for address in unused:
        store.remove(address)
    return len(unused), len(present - unused)


def unused_files(cache: Path, used: Collection[str]) -> Iterator[Path]:
    """`used` holds addresses and jobs. Only names that shiftbound gives are listed."""
    for path in sorted(cache.rglob("*")):
        name = path.relative_to(cache).as_posix()
        match = _RESULT.fullmatch(name) or _OF_JOB.fullmatch(name)
        if (match and match[1] not in used) or _PARTIAL.fullmatch(name):
            yield path
