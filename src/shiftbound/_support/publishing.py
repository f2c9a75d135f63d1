"""Write files into a user's folder, and never over their own work."""

import hashlib
import json
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from shiftbound._support.atomic import write_if_different
from shiftbound._support.errors import InputError

_MANIFEST = ".published.json"


def publish_files(files: Mapping[str, bytes], folder: Path) -> list[str]:
    """Write the files, and remove those of an earlier call that are not among them.

    A file that is not ours, or has been edited, is never touched: if it is in the way, nothing is
    written. One that has no checksum to tell by is kept under a new name, and gets a note.
    """
    earlier, now = _published(folder), {name: [_checksum(files[name])] for name in files}
    present = [name for name in earlier | now if (folder / name).exists()]
    unchecked = [name for name in present if earlier.get(name) == []]
    for name in (name for name in present if name not in unchecked):
        if name in earlier and _checksum((folder / name).read_bytes()) in earlier[name]:
            continue
        if name in files:
            cause = (
                "has been edited" if name in earlier else "exists, and shiftbound did not write it"
            )
            raise InputError(f"{folder / name} {cause}. Move it, or choose another --out.")
        del earlier[name]
    notes = [
        f"{folder / name} may hold your edits, so it is kept as {_set_aside(folder / name).name}."
        for name in unchecked
    ]
    # Both versions are ours until the end, so that a kill leaves nothing to take for an edit.
    either = {name: earlier.get(name, []) + now.get(name, []) for name in earlier | now}
    write_if_different(folder / _MANIFEST, json.dumps(either).encode())
    for name, content in files.items():
        write_if_different(folder / name, content)
    for name in earlier.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
    write_if_different(folder / _MANIFEST, json.dumps(now).encode())
    return notes


def _published(folder: Path) -> dict[str, list[str]]:
    """The checksums that each of our files may have. Format 1 listed the names alone."""
    path = folder / _MANIFEST
    try:
        stored = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise InputError(f"{path} is damaged. Choose another --out.") from error
    return {
        name: stored[name] if isinstance(stored, dict) else []
        for name in stored
        if (folder / name).parent.resolve().is_relative_to(folder.resolve())
    }


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.earlier-{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
