"""Downloads with progress, retries and checksums. Only a complete file gets its final name."""

import tempfile
import time
from pathlib import Path

import pooch

from shiftbound.settings.datasets import Download, Origin

ATTEMPTS = 3
RETRY_SECONDS = 1.0


class DownloadFailed(Exception):
    pass


def download(origin: Origin, data_dir: Path) -> Path:
    """Fetch all the files of `origin` into `data_dir`, or none of them."""
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=data_dir) as scratch:
            folder = Path(scratch, origin.names[0])
            files = [_fetch(file, folder) for file in origin.downloads]
            complete = files[0] if len(files) == 1 else folder
            return complete.replace(data_dir / complete.name)
    except OSError as error:
        raise DownloadFailed(f"cannot write to {data_dir} ({error.strerror})") from error


def _fetch(file: Download, folder: Path) -> Path:
    problem = ""
    for attempt in range(ATTEMPTS):
        time.sleep(attempt * RETRY_SECONDS)
        try:
            pooch.retrieve(file.url, file.checksum, file.file, folder, downloader=_download_file)
            return folder / file.file
        except (OSError, ValueError) as error:  # from requests, and from pooch's checksum
            problem = str(error).rstrip(".")
    raise DownloadFailed(f"{file.url}, tried {ATTEMPTS} times: {problem}")


def _download_file(url: str, destination: str, _: object) -> None:
    pooch.HTTPDownloader(progressbar=True, timeout=60)(url, destination, None)
    with Path(destination).open("rb") as stream:
        start = stream.read(512).lstrip().lower()
    if start.startswith((b"<!doctype html", b"<html")):
        raise ValueError("the server sent a web page in place of the file")
