"""Results on disk: `<kind>/<key>.safetensors`, with a readable `<key>.json` beside it."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from shiftbound._support.atomic import write_atomically
from shiftbound._support.errors import InputError
from shiftbound.study.result import Result

FORMAT_VERSION = 1
_SUFFIX = ".safetensors"


class Store:
    """Addresses have the form `<kind>/<key>`."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, address: str) -> Path:
        return self.root / (address + _SUFFIX)

    def __contains__(self, address: str) -> bool:
        return self.path(address).exists()

    def save(self, address: str, result: Result, record: dict[str, Any]) -> None:
        """`record` says what made the result. A value that is not finite is refused."""
        values = json.dumps(result.values, allow_nan=False)
        arrays = {name: np.asarray(array, order="C") for name, array in result.arrays.items()}
        readable = json.dumps({"format": FORMAT_VERSION, **record}, indent=1, ensure_ascii=False)
        metadata = {"format": str(FORMAT_VERSION), "values": values}
        try:
            write_atomically(self.path(address).with_suffix(".json"), readable.encode())
            write_atomically(self.path(address), save(arrays, metadata))
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.root}: {error.strerror}. Finished results are kept: "
                "make room and run the same command again."
            ) from error

    def addresses(self) -> set[str]:
        return {f"{path.parent.name}/{path.stem}" for path in self.root.glob(f"*/*{_SUFFIX}")}

    def seconds(self, address: str) -> float:
        """How long the task took, or 0 if its record has gone."""
        try:
            return float(
                json.loads(self.path(address).with_suffix(".json").read_bytes())["seconds"]
            )
        except (OSError, ValueError):
            return 0.0

    def load(self, address: str) -> Result:
        """Arrays are read when they are first used."""
        path = self.path(address)
        try:
            with safe_open(path, "numpy") as stored:
                return Result(
                    _Arrays(path, stored.keys()), **json.loads(stored.metadata()["values"])
                )
        except (SafetensorError, FileNotFoundError) as error:
            path.unlink(missing_ok=True)
            raise InputError(
                f"{path} was damaged or has gone. Run the same command again to rebuild it."
            ) from error


class _Arrays(Mapping[str, NDArray[Any]]):
    def __init__(self, path: Path, names: list[str]) -> None:
        self._path, self._names = path, names
        self._read: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._names:
            raise KeyError(name)
        if name not in self._read:
            with safe_open(self._path, "numpy") as stored:
                self._read[name] = stored.get_tensor(name)
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
