"""Put a report's files in a folder, under friendly names."""

import json
from collections.abc import Mapping
from pathlib import Path

from shiftbound._support.atomic import write_if_different
from shiftbound._support.errors import InputError

_MANIFEST = ".published.json"


def publish_files(files: Mapping[str, bytes], folder: Path, overwrite_others: bool) -> None:
    """Files that an earlier report put there and this one lacks are removed; no others are."""
    manifest = folder / _MANIFEST
    earlier = set(json.loads(manifest.read_bytes())) if manifest.exists() else set()
    for name in () if overwrite_others else files.keys() - earlier:
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} exists, and shiftbound did not write it. Choose another --out."
            )
    write_if_different(manifest, json.dumps(sorted(earlier | files.keys())).encode())
    for name, content in files.items():
        write_if_different(folder / name, content)
    for name in earlier - files.keys():
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    write_if_different(manifest, json.dumps(sorted(files)).encode())
