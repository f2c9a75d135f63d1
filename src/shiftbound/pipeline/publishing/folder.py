"""A study's folder, and the manifest of the files in it that shiftbound wrote."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from shiftbound._support.atomic import write_if_different
from shiftbound._support.errors import InputError
from shiftbound.pipeline.cache import provenance
from shiftbound.pipeline.cache.digests import sha256
from shiftbound.pipeline.cache.store import Damaged, Store

_MANIFEST = ".published.json"
_LISTED = 10


class Entry(NamedTuple):
    checksums: list[str]
    """What the file may hold: while it is being replaced, either its old or its new content."""
    source: str
    """A fingerprint of the result that it was copied from."""


class StudyFolder:
    """No file here is overwritten or deleted unless it is exactly as shiftbound wrote it."""

    def __init__(self, path: Path) -> None:
        self.path, self.store = path, Store(path.parent / "cache")

    def entries(self) -> dict[str, Entry]:
        try:
            listed = json.loads((self.path / _MANIFEST).read_bytes())
            if isinstance(listed, list):
                return self._entries_of_format_1(listed)
            return {name: Entry(**entry) for name, entry in listed["files"].items()}
        except FileNotFoundError, KeyError, TypeError, ValueError:
            return {}

    def check(self, names: Iterable[str]) -> None:
        """Refuse if any of these files is there, and is the user's."""
        entries = self.entries()
        theirs = [name for name in names if self._is_theirs(name, entries)]
        if theirs:
            lines = [
                f"  {self.path / name}: "
                + ("it has been edited" if name in entries else "shiftbound did not write it")
                for name in theirs[:_LISTED]
            ]
            if len(theirs) > _LISTED:
                lines.append(f"  and {len(theirs) - _LISTED} more")
            remedy = "Move, rename or delete them, or choose another name under `study`."
            raise InputError("\n".join(["The study would overwrite your files.", *lines, remedy]))

    def write(self, files: Mapping[str, bytes], source: str = "") -> None:
        with self._lock():
            self.check(files)
            entries = self.entries()
            new = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
            for name, checksum in new.items():
                earlier = entries[name].checksums if name in entries else []
                entries[name] = Entry([*earlier, checksum], "")
            self._save(entries)
            for name, content in files.items():
                write_if_different(self.path / name, content)
            self._save(entries | {name: Entry([new[name]], source) for name in files})

    def keep_only(self, names: Collection[str]) -> None:
        """Remove the other files that were published. One that was edited becomes the user's."""
        with self._lock():
            entries = self.entries()
            for name in entries.keys() - names:
                inside = (self.path / name).resolve().is_relative_to(self.path.resolve())
                if inside and not self._is_theirs(name, entries):
                    (self.path / name).unlink(missing_ok=True)
            self._save({name: entry for name, entry in entries.items() if name in names})

    def _is_theirs(self, name: str, entries: Mapping[str, Entry]) -> bool:
        file = self.path / name
        if not file.is_file() or file.is_symlink():
            return file.exists() or file.is_symlink()
        return name not in entries or sha256(file) not in entries[name].checksums

    def _entries_of_format_1(self, names: list[str]) -> dict[str, Entry]:
        """That manifest has names alone. The cached report, if it is left, says what they held."""
        record = provenance.earlier_provenance(self.path)
        try:
            contents = self.store.load(record["report"]).arrays
        except Damaged, KeyError:
            contents = {}
        entries = {}
        for name in [*names, provenance.FILE] if record else names:
            if name in contents and contents[name].any():
                entries[name] = Entry([hashlib.sha256(contents[name].data).hexdigest()], "")
            elif (self.path / name).is_file():
                entries[name] = Entry([sha256(self.path / name)], "")
        return entries

    def _save(self, entries: Mapping[str, Entry]) -> None:
        files = {name: entry._asdict() for name, entry in sorted(entries.items())}
        write_if_different(
            self.path / _MANIFEST, json.dumps({"format": 2, "files": files}).encode()
        )

    def _lock(self) -> FileLock:
        return FileLock(self.store.root / "manifests" / self.path.name)
