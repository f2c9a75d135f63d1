"""Find a dataset's files under `data_dir`, or fetch them."""

import importlib.util
import re
from pathlib import Path

from shiftbound._support.errors import InputError
from shiftbound.settings.datasets import Origin


def find(origin: Origin, data_dir: Path) -> Path | None:
    """The archive or folder, if it is there. A folder is preferred to an archive of its name."""
    if origin.package:
        package = importlib.util.find_spec(origin.package)
        found = (
            Path(package.origin).parent / origin.names[0] if package and package.origin else None
        )
        return found if found and found.exists() else None
    present = sorted(data_dir.glob("[!.]*"), key=lambda path: (not path.is_dir(), path.name))
    for name in origin.names:
        for path in present:
            if _plain(path.name) == _plain(name) and (path.is_file() or any(path.iterdir())):
                return path
    return None


def obtain(origin: Origin, data_dir: Path, key: str) -> Path:
    """The archive or folder, downloaded if it is absent. `key` is the setting that asks for it."""
    if path := find(origin, data_dir):
        return path
    reason = "It cannot be downloaded."
    if origin.downloads:
        from shiftbound.data.downloads import DownloadFailed, download

        try:
            return download(origin, data_dir)
        except DownloadFailed as failure:
            reason = f"The download failed: {failure}."
    raise InputError(
        f"{key}: '{origin.names[0]}' is not in data_dir ({data_dir}). {reason} "
        f"Get it from {origin.homepage} and put the archive or its unpacked folder at "
        f"{data_dir / origin.names[0]}, or set data_dir to the folder that holds it."
    )


def _plain(name: str) -> str:
    return re.sub(r"\.(tar|tar\.gz|tgz|zip|parquet)$|[-_+ ]", "", name.lower())
