"""The files of a dataset, whether in an archive or a folder.

Archives are read in place. Nothing is ever extracted, so no member's name or link can make a
write anywhere, and `data_dir` may be read-only.
"""

import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from shiftbound._support.errors import InputError

MAX_MEMBER_BYTES = 2 << 30
_Member = tuple[str, int, Callable[[], bytes]]


def matching(path: Path, pattern: str) -> dict[str, bytes]:
    """The contents, by sorted name, of the files whose path ends in a match of `pattern`.

    Names begin with the name of `path`. Letter case is ignored, and so are hidden files.
    """
    wanted = re.compile(f"(?:^|/)(?:{pattern})$", re.IGNORECASE)
    found = {}
    for name, size, read in _members(path):
        if wanted.search(name) and not re.search(r"/(\.[^./]|__MACOSX/)", name):
            if size > MAX_MEMBER_BYTES:
                raise InputError(f"{name} holds {size:,} bytes; the limit for one file is 2 GiB.")
            found[name] = read()
    if not found:
        raise InputError(
            f"{path} has no file that matches {pattern}. See docs/datasets.md for its layout."
        )
    return dict(sorted(found.items()))


def single(path: Path, pattern: str) -> tuple[str, bytes]:
    """The name and content of the first file that matches `pattern`."""
    return next(iter(matching(path, pattern).items()))


def lines(content: bytes) -> list[str]:
    """Non-empty lines. Only a line feed ends one: some corpora hold U+0085 inside a row."""
    return [line.rstrip("\r") for line in content.decode("utf-8-sig").split("\n") if line.strip()]


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every visible file below a folder, in order. Links are followed, except round in a circle."""
    above |= {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if not path.exists():
            raise InputError(f"{path} is a link to nothing. Mend or remove it.")
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:
            yield from walk(path, above)


def _members(path: Path) -> Iterator[_Member]:
    if path.is_dir():
        for file in walk(path):
            yield file.relative_to(path.parent).as_posix(), file.stat().st_size, file.read_bytes
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as bundle:
            for entry in bundle.infolist():
                if not entry.is_dir():
                    with bundle.open(entry) as stream:
                        yield f"{path.name}/{entry.filename}", entry.file_size, stream.read
    elif path.name.lower().endswith((".tar", ".tar.gz", ".tgz")):
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield f"{path.name}/{member.name}", member.size, content.read
    else:
        yield path.name, path.stat().st_size, path.read_bytes
