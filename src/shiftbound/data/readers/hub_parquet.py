"""Images in the Parquet layout of the Hugging Face hub: `image`, `label` and perhaps `domain`."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from shiftbound._support.errors import InputError

TRAINING_FILES = r"(?!test|valid)[^/]+\.parquet"


class Picture(NamedTuple):
    name: str
    """Its file's name, if that was kept, or else its row."""
    label: str
    content: bytes


def pictures(files: dict[str, bytes], domain: str | None = None) -> Iterator[Picture]:
    """Those of one domain, whose name may differ in letter case and separators, or all."""
    import pyarrow.parquet as pq

    for file, content in files.items():
        table = pq.ParquetFile(io.BytesIO(content))
        columns = ["image", "label", *(["domain"] if domain else [])]
        if missing := [name for name in columns if name not in table.schema_arrow.names]:
            raise InputError(f"{file} lacks the columns {', '.join(missing)}.")
        described = json.loads((table.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        features = described.get("info", {}).get("features", {})
        rows = (
            row for batch in table.iter_batches(256, columns=columns) for row in batch.to_pylist()
        )
        for number, row in enumerate(rows):
            for column in columns[1:]:  # a ClassLabel is an index into its names
                if names := features.get(column, {}).get("names"):
                    row[column] = names[row[column]]
            if domain is None or _plain(str(row["domain"])) == _plain(domain):
                name = PurePosixPath(row["image"].get("path") or f"{file} row {number:09d}").name
                yield Picture(name, str(row["label"]), row["image"]["bytes"])


def _plain(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower())
