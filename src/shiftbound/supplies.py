"""Fetch and digest what a study needs, on the submitting host, before any key is planned."""

from functools import cache
from pathlib import Path
from typing import Any

from shiftbound._support import hardware
from shiftbound.data.locate import obtain
from shiftbound.features.weights import weights_folder
from shiftbound.settings.datasets import TORCHVISION_V1, Origin
from shiftbound.settings.encoders import TORCHVISION_WEIGHTS
from shiftbound.settings.schedule import Precision
from shiftbound.settings.study import Study
from shiftbound.study.digests import content_digest
from shiftbound.study.graph import File, Task
from shiftbound.study.jobs import describe_task
from shiftbound.study.store import Store
from shiftbound.study.worker import Worker


class LocalSupplies:
    def __init__(self, study: Study, store: Store, device: str) -> None:
        self._study, self._store, self._device = study, store, device
        self._file = cache(self._digested)

    def data(self, origin: Origin, key: str) -> File:
        return self._file(obtain(origin, self._study.data_dir, key))

    def weights(self, name: str, key: str) -> File:
        if name == TORCHVISION_WEIGHTS:
            return self.data(TORCHVISION_V1, key)
        folder = weights_folder(name, key)
        if Path(name).expanduser().exists():
            return self._file(folder)
        return File(folder, f"{name}@{folder.name}", watched=False)

    def file(self, path: Path) -> File:
        return self._file(path)

    def facts(self, reading: Task) -> dict[str, Any]:
        """The values of a task with no inputs, which runs now if it is not stored."""
        job = {"code": {}, "tasks": {reading.address: describe_task(reading)}}
        Worker(self._store, job).run()
        return self._store.load(reading.address).values

    def precision(self, asked: Precision) -> Precision:
        chosen = self._study.precision if asked == "auto" else asked
        return hardware.resolve_precision(chosen, self._device)

    def _digested(self, path: Path) -> File:
        return File(path.resolve(), content_digest(path, self._store.root / "digests"))
