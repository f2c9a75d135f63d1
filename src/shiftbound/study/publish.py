"""Copy a keyed report to the study's folder, under friendly names."""

import json
from pathlib import Path

from shiftbound.study.atomic import write_if_different
from shiftbound.study.store import Store

_MANIFEST = ".published.json"


def publish(store: Store, address: str, folder: Path) -> None:
    """Files that an earlier report put there and this one lacks are removed; no others are."""
    report, manifest = store.load(address), folder / _MANIFEST
    earlier = set(json.loads(manifest.read_bytes())) if manifest.exists() else set()
    write_if_different(manifest, json.dumps(sorted(earlier | {*report.arrays})).encode())
    for name, content in report.arrays.items():
        write_if_different(folder / name, content.tobytes())
    for name in earlier - {*report.arrays}:
        (folder / name).unlink(missing_ok=True)
    write_if_different(manifest, json.dumps(sorted(report.arrays)).encode())
