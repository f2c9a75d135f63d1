"""PACS, Office-Home and Office-31: `<domain>/[images/]<class>/<picture>`."""

from pathlib import Path, PurePosixPath

from shiftbound.data import files
from shiftbound.data.domain import Domain
from shiftbound.data.pictures import decode


def read(path: Path, domain: str) -> Domain:
    folder = domain.replace("_", "[_ ]?")
    pictures = files.matching(path, rf"{folder}/(images/)?[^/]+/[^/]+\.(jpe?g|png|bmp|webp)")
    for name, content in pictures.items():
        decode(content, name)  # while a broken file can still be named
    labels = [PurePosixPath(name).parent.name.lower() for name in pictures]
    return Domain.named(list(pictures.values()), labels, sorted(set(labels)))
