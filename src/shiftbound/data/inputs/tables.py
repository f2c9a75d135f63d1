"""Read a table from any of the file formats."""

import json
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa

from shiftbound._support.errors import InputError
from shiftbound._support.wording import listed
from shiftbound.data.inputs.delimited import read_delimited
from shiftbound.data.inputs.parquet import PARQUET_SUFFIXES, parquet_parts, read_parquet
from shiftbound.data.inputs.table import Table

_DELIMITED, _JSON = (".csv", ".tsv", ".tab", ".txt"), (".jsonl", ".ndjson", ".json")
_WORKBOOK = (".xlsx", ".xlsm")
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
SUFFIXES = (*_DELIMITED, *_JSON, *PARQUET_SUFFIXES, *_WORKBOOK)
MAX_BYTES = 8 << 30
_UNREADABLE = (
    *(ValueError, KeyError, OSError, EOFError, ParseError),
    *(pa.ArrowException, zipfile.BadZipFile, zlib.error),
)


def read_table(path: Path) -> Table:
    """Read a file, or a folder of Parquet files. Rows are numbered from 1, below the header."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    parts = parquet_parts(path) if path.is_dir() else [path]
    size = sum(part.stat().st_size for part in parts)
    if not size:
        raise InputError(f"{path} is empty.")
    _check_size(path, size)
    try:
        table = _read(path, parts)
    except InputError:
        raise
    except _UNREADABLE as error:
        raise InputError(f"Cannot read {path}: {' '.join(str(error).split())[:300]}") from error
    if not len(table):
        raise InputError(f"{path} has no rows below its header.")
    return table.with_frame(table.frame.set_axis(pd.RangeIndex(1, len(table) + 1)))


def _read(path: Path, parts: list[Path]) -> Table:
    compression = _COMPRESSIONS.get(path.suffix.lower())
    suffix = (path.with_suffix("") if compression else path).suffix.lower()
    if path.is_dir() or suffix in PARQUET_SUFFIXES:
        return read_parquet(path, parts)
    if suffix in _WORKBOOK:
        from shiftbound.data.inputs.workbook import read_workbook

        return read_workbook(path)
    if suffix in _JSON:
        return Table.of(str(path), _read_json(_text(path, compression), path))
    if suffix in _DELIMITED:
        return Table.of(str(path), read_delimited(_text(path, compression), str(path)), typed=False)
    raise InputError(
        f"{path} is not a kind of file that can be read: {listed(SUFFIXES, 20)}, .npz, "
        "or a folder of images. Text may be compressed as .gz, .bz2 or .zst."
    )


def _text(path: Path, compression: str | None) -> str:
    from bs4 import UnicodeDammit

    content = bytearray()
    with pa.input_stream(path, compression) as stream:
        while block := stream.read(1 << 24):
            content += block
            _check_size(path, len(content))
    text = UnicodeDammit(bytes(content), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or text[:4000].count("\0") > len(text[:4000]) / 10:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text


def _read_json(text: str, path: Path) -> pd.DataFrame:
    if text.lstrip().startswith("["):
        return pd.DataFrame(json.loads(text))
    blocks, records = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            records.append(dict(json.loads(line)))
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}, line {number} is not one JSON object: {error}") from error
        if len(records) == 50_000:  # as dictionaries, rows take ten times the memory
            blocks.append(pd.DataFrame(records))
            records = []
    return pd.concat([*blocks, pd.DataFrame(records)] if records or not blocks else blocks)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of 8 GiB. Give a random sample of its rows.")
