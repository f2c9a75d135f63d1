"""Fetch and digest what a study needs, on the submitting host, before any key is planned."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from shiftbound._support import hardware
from shiftbound._support.hardware import Precision
from shiftbound.data.locate import obtain
from shiftbound.features.weights import weights_folder
from shiftbound.pipeline.artifacts import Artifact, RawDomain
from shiftbound.pipeline.cache.digests import content_digest
from shiftbound.pipeline.cache.graph import File, Graph, Task
from shiftbound.pipeline.cache.store import Damaged, Store
from shiftbound.pipeline.execution.specs import Work
from shiftbound.pipeline.execution.worker import Worker
from shiftbound.settings.datasets import TORCHVISION_V1, Origin
from shiftbound.settings.encoders import TORCHVISION_WEIGHTS
from shiftbound.settings.study import Study


@dataclass(frozen=True)
class Metadata:
    """What only reading a domain can tell."""

    rows: int
    width: int | None
    labelled: bool
    classes: list[str]
    notes: list[str]
    """How a user's own file was read."""


class DataProvider:
    """What planning needs from the world. `key` names the setting to blame for a failure."""

    def __init__(self, study: Study, store: Store, device: str) -> None:
        self.study, self._store, self.device = study, store, device
        self.file, self.metadata = cache(self._file), cache(self._metadata)

    def new_graph(self) -> Graph:
        return Graph(
            {
                code.expanduser().resolve(): [self.file(path.expanduser()) for path in read]
                for code, read in self.study.code_depends_on.items()
            }
        )

    def data(self, origin: Origin, key: str) -> File:
        return self.file(obtain(origin, self.study.data_dir, key))

    def weights(self, name: str, key: str, revision: str | None) -> File:
        if name == TORCHVISION_WEIGHTS:
            return self.data(TORCHVISION_V1, key)
        folder = weights_folder(name, key, revision)
        if Path(name).expanduser().exists():
            return self.file(folder)
        return File(folder, f"{name}@{folder.name}", watched=False)

    def precision(self, asked: Precision) -> Precision:
        chosen = self.study.precision if asked == "auto" else asked
        return hardware.resolve_precision(chosen, self.device)

    def _file(self, path: Path) -> File:
        return File(path.resolve(), content_digest(path, self._store.root / "digests"))

    def _metadata(self, reading: Task[RawDomain]) -> Metadata:
        """The domain is read now, unless it is stored."""
        values = self._values(reading)
        counts = values["rows"], values["width"], values["labelled"], values["classes"]
        return Metadata(*counts, values.get("notes", []))

    def _values(self, task: Task[Artifact]) -> dict[str, Any]:
        try:
            return self._store.load(task.address, arrays=False).values
        except Damaged:
            self._store.remove(task.address)
        for earlier in task.sources:
            self._values(earlier)
        Worker(self._store, Work.of([task])).run()
        return self._store.load(task.address, arrays=False).values
