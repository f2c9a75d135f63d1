"""A Parquet file, or a folder of them as Spark, DuckDB and pandas write one."""

from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from shiftbound.data.files import walk
from shiftbound.data.inputs.numbers import read_numbers
from shiftbound.data.inputs.table import Table, plain_name

PARQUET_SUFFIXES = (".parquet", ".pq")


def parquet_parts(folder: Path) -> list[Path]:
    """Names that begin with _ are the writer's own."""
    return [
        path
        for path in walk(folder)
        if path.suffix.lower() in PARQUET_SUFFIXES
        and not any(part.startswith("_") for part in path.relative_to(folder).parts)
    ]


def read_parquet(path: Path, parts: list[Path]) -> Table:
    """A folder named `key=value` adds a column, if it is below `path` and the files lack one."""
    tables, partitions = [], set()
    for part in parts:
        table = parquet.ParquetFile(part).read()
        for folder in part.relative_to(path).parts[:-1]:
            key, named, value = map(unquote, folder.partition("="))
            if named and key not in table.column_names:
                cell = pa.scalar(None if value == "__HIVE_DEFAULT_PARTITION__" else value, "string")
                table = table.append_column(key, pa.repeat(cell, len(table)))
                partitions.add(key)
        tables.append(table)
    whole = pa.concat_tables(tables, promote_options="permissive")
    frame: pd.DataFrame = whole.to_pandas(ignore_metadata=True)
    for key in partitions:  # a folder's name declares no type
        numbers = read_numbers(frame[key])
        if frame[key].dropna().str.fullmatch(r"0|-?[1-9]\d{0,14}").all():
            frame[key] = pd.array(numbers.values).astype("Int64")
    written = whole.schema.pandas_metadata or {}
    for column in written.get("columns", ()):
        if column["pandas_type"] == "categorical" and column["field_name"] in frame:
            frame[column["field_name"]] = frame[column["field_name"]].astype("category")
    index = [name for name in written.get("index_columns", ()) if isinstance(name, str)]
    return Table.of(str(path), frame, saved_index=tuple(map(plain_name, index)))
