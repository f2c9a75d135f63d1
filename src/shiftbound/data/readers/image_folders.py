"""PACS, Office-Home and Office-31: `<domain>/[images/]<class>/<picture>`, or the hub's Parquet."""

from pathlib import Path, PurePosixPath

from shiftbound._support.errors import InputError
from shiftbound.data import files
from shiftbound.data.domain import Domain
from shiftbound.data.pictures import decode
from shiftbound.data.readers import hub_parquet

_BROKEN_IN_PACS = "n02103406_4068-1.png"


def read(path: Path, domain: str) -> Domain:
    folder = domain.replace("_", "[_ ]?")
    in_folders = rf"{folder}/(images/)?[^/]+/[^/]+\.(jpe?g|png|bmp|webp)"
    found = files.matching(path, f"{in_folders}|{hub_parquet.TRAINING_FILES}")
    pictures = [
        hub_parquet.Picture(name, PurePosixPath(name).parent.name, content)
        for name, content in found.items()
        if not name.lower().endswith(".parquet")
    ]
    if not pictures:  # in the order that folders would give
        pictures = sorted(hub_parquet.pictures(found, domain), key=lambda p: f"{p.label}/{p.name}")
    pictures = [picture for picture in pictures if _is_readable(picture)]
    labels = [picture.label.lower() for picture in pictures]
    return Domain.named([picture.content for picture in pictures], labels, sorted(set(labels)))


def _is_readable(picture: hub_parquet.Picture) -> bool:
    """A broken file is refused while it can still be named, but for the one that PACS ships."""
    try:
        decode(picture.content, picture.name)
    except InputError:
        if picture.name.endswith(_BROKEN_IN_PACS):
            return False
        raise
    return True
