"""Put a stored report in the study's folder."""

from pathlib import Path

from shiftbound._support.publishing import publish_files
from shiftbound.study.store import Store


def publish(store: Store, address: str, folder: Path) -> None:
    files = {name: content.tobytes() for name, content in store.load(address).arrays.items()}
    publish_files(files, folder)
