"""The domains of a study in a user's files: which there are, and which columns they share."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound._support.wording import listed
from shiftbound.data.classes import classes_in
from shiftbound.data.files import walk
from shiftbound.data.inputs.own_files import OwnFile, read_own
from shiftbound.data.inputs.schema import Kind, Schema

MAX_DOMAINS = 200
_WIDEST_FIRST: tuple[Kind, ...] = ("text", "category", "number")


def list_domains(path: Path, column: str | None) -> dict[str, Path]:
    """Those that a table's column names, or else the subfolders of <domain>/<class>/<image>."""
    if column:
        return dict.fromkeys(_domain_names(_read(path), column).unique(), path)
    files = walk(path) if path.is_dir() else ()
    names = {file.relative_to(path).parts[0] for file in files if file.parent != path}
    if not names:
        raise InputError(
            f"files: {path} is not a folder of <domain>/<class>/<image>. For one table, name the "
            "column of domains with domain_column."
        )
    return {_as_name(name): path / name for name in sorted(names)}


def read_domain_rows(path: Path, domain: str, column: str | None) -> OwnFile:
    """The whole file, or with a `column`, the rows of this domain."""
    file = _read(path)
    if not column:
        return file
    rows = (_domain_names(file, column) == domain).to_numpy()
    table = replace(file.table, name=f"{path} ({domain})", frame=file.table.frame[rows])
    images = file.images and [image for image, kept in zip(file.images, rows, strict=True) if kept]
    return OwnFile(table, None if file.matrix is None else file.matrix[rows], images)


def shared_schema(
    kinds: Sequence[Mapping[str, Kind]], constants: Sequence[Collection[str]]
) -> tuple[Schema, list[str]]:
    """From each domain's kinds and its columns of one value, a schema for all; and notes.

    A column that is constant in every domain can only restate which domain a row is from.
    """
    names = sorted({name for each in kinds for name in each})
    absent = [name for name in names if not all(name in each for each in kinds)]
    shared: dict[str, Kind] = {}
    for name in (name for name in names if name not in absent):
        votes = Counter(each[name] for each in kinds if each[name] != "empty")
        if 2 * (votes["identifier"] + votes["time"]) >= max(votes.total(), 1):
            shared[name] = "identifier"
        elif votes and not all(name in each for each in constants):
            shared[name] = next(kind for kind in _WIDEST_FIRST if votes[kind])
    notes = [*Schema(shared).describe()]
    if constant := [name for name in names if name not in (*shared, *absent)]:
        notes.append(f"Left out, as no domain has two values of them: {listed(constant)}.")
    if absent:
        notes.append(f"Left out, as not every domain has them: {listed(absent)}.")
    return Schema(shared), notes


def _domain_names(file: OwnFile, given: str) -> pd.Series:
    table = file.table
    column = str(table.find(given, (), "domain_column"))
    values, where = table.needed(column), table.where(column)
    if (count := values.nunique()) > MAX_DOMAINS:
        raise InputError(f"{where}: there are {count:,} domains; the limit is {MAX_DOMAINS}.")
    domains = classes_in(values, where, apart={"NA"})  # as likely North America as a blank
    names = [*map(_as_name, domains.names)]
    if len({*names}) < len(names):
        raise InputError(
            f"{where}: two domains differ only in signs that a file's name cannot hold."
        )
    return pd.Series(names).iloc[domains.complete_indices(values, where)]


def _as_name(value: object) -> str:
    """A domain also names files."""
    name = re.sub(r"[/\\{}\x00-\x1f]", "-", str(value).removesuffix(" 00:00:00"))
    return (name if re.match(r"\w", name) else f"_{name}")[:80]


def _read(path: Path) -> OwnFile:
    """A file of many domains is read once for them all."""
    if not path.is_file():
        return read_own(path)
    with path.open("rb") as stream:
        return _read_file(path, hashlib.file_digest(stream, "sha256").digest())


@lru_cache(maxsize=1)
def _read_file(path: Path, digest: bytes) -> OwnFile:
    return read_own(path)
