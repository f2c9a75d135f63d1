"""A finished study, for notebooks."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.pipeline.artifacts import Array, Draws, Model, Posterior, Predictions, Sample
from shiftbound.pipeline.cache.provenance import earlier_provenance
from shiftbound.pipeline.execution.tracking import CURVE
from shiftbound.pipeline.execution.worker import Worker
from shiftbound.pipeline.publishing import contents
from shiftbound.pipeline.publishing.folder import StudyFolder
from shiftbound.rendering.table import read_csv

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Features:
    """One domain as the study's models get it, before any scaling by a source.

    Attributes
    ----------
    inputs : ndarray of shape (rows, ...)
        The features.
    rows : DataFrame
        For each, its `domain`, its `row` (the position from 0 in the order in which it was read)
        and, if it has one, its `label`.
    """

    inputs: Array
    rows: pd.DataFrame


class Shelf[Value](Mapping[str, Value]):
    """Results by name. Each is read when it is asked for."""

    def __init__(self, places: Mapping[str, str], read: Callable[[str], Value]) -> None:
        self._places, self._read = places, read

    def __getitem__(self, name: str) -> Value:
        if name not in self._places:
            closest = get_close_matches(str(name), self._places, cutoff=0)
            raise KeyError(f"The study has no '{name}'. The closest names are {closest}.")
        return self._read(self._places[name])

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"Shelf({list(self)})"


class LoadedStudy:
    """What `load_study` returns. Tables come from the folder, and the rest from the cache."""

    def __init__(self, folder: Path) -> None:
        self._folder = StudyFolder(folder)

    def __repr__(self) -> str:
        return f"LoadedStudy({str(self._folder.path)!r}, tables={list(self.tables)})"

    @property
    def provenance(self) -> dict[str, Any]:
        """The content of `provenance.json`."""
        return earlier_provenance(self._folder.path)

    @property
    def tables(self) -> Shelf[pd.DataFrame]:
        """By name, such as `bounds`."""
        files = sorted(self._folder.path.glob("tables/*.csv"))
        return Shelf({file.stem: str(file) for file in files}, read_csv)

    @property
    def features(self) -> Shelf[Features]:
        """By `<dataset>/<domain>`."""
        return self._shelf("features", lambda sample: Features(sample.inputs, _rows(sample)))

    @property
    def models(self) -> Shelf[nn.Module]:
        """Torch modules, in evaluation mode, by `<dataset>/<name>`.

        A posterior gives its mean network, and a network's checkpoints give a `ModuleList`.
        """
        return self._shelf("models", _module)

    @property
    def predictions(self) -> Shelf[pd.DataFrame]:
        """By `<dataset>/<name>`, with a row for each row of the sample.

        The columns are `domain`, `row`, `label` if known, `prediction` and `probability_<class>`.
        For a posterior these are the mean network's class, and the share of draws for each class.
        """
        return self._shelf("predictions", _predictions)

    @property
    def curves(self) -> Shelf[pd.DataFrame]:
        """The mean `loss` of each `epoch`, by a model's name or by `<dataset>/<task>/<key>`.

        `fit` counts from 0, for a task that trains more than once or that restarted.
        """
        return Shelf(self._contents.fits, self._curve)

    @cached_property
    def _contents(self) -> contents.Contents:
        folder = self._folder.path
        if not ((folder / contents.FILE).exists() and self._folder.store.root.is_dir()):
            raise InputError(
                f"Only the tables of {folder} can be read. The rest needs the cache beside that "
                "folder, and the index that a whole run writes. Run the study again."
            )
        found = contents.ADAPTER.validate_json((folder / contents.FILE).read_bytes())
        sources = {name: entry.source for name, entry in self._folder.entries().items()}
        if any(sources.get(name) != source for name, source in found.tables.items()):
            warnings.warn(
                f"Some tables of {folder} are newer than its last whole run, from which features, "
                "models, predictions and curves come. Run the study again to make them agree.",
                stacklevel=4,
            )
        return found

    def _shelf[Value](self, shelf: str, convert: Callable[[Any], Value]) -> Shelf[Value]:
        places = {
            stem.removeprefix(f"{shelf}/"): address
            for stem, address in self._contents.shelved.items()
            if stem.startswith(f"{shelf}/")
        }
        store, work = self._folder.store, self._contents.work
        return Shelf(places, lambda address: convert(Worker(store, work).result(address)))

    def _curve(self, address: str) -> pd.DataFrame:
        points = self._folder.store.load(address).arrays.get(CURVE, np.empty((0, 3)))
        curve = pd.DataFrame(points, columns=["fit", "epoch", "loss"])
        return curve.astype({"fit": int, "epoch": int})


def load_study(folder: str | os.PathLike[str]) -> LoadedStudy:
    """Open a study's tables, features, models, per-row predictions and training curves.

    Parameters
    ----------
    folder : path
        The study's folder, such as `results/quick`.

    Returns
    -------
    LoadedStudy
        Its `tables`, `features`, `models`, `predictions` and `curves` are mappings by name, which
        read a result when it is asked for. `provenance` is a dictionary.

    Examples
    --------
    >>> from shiftbound._support.locations import WORKFLOW
    >>> study = load_study(WORKFLOW / "results/reference/quick")
    >>> study.tables["data"]["domain"].unique().tolist()
    ['mnist', 'sklearn']
    """
    path = Path(folder).expanduser().absolute()
    if not ((path / "tables").is_dir() or (path / contents.FILE).exists()):
        raise InputError(
            f"{path} is not a study's folder, such as results/quick: it has no tables."
        )
    return LoadedStudy(Path(os.path.normpath(path)))


def _rows(result: Sample | Predictions | Draws) -> pd.DataFrame:
    domains, positions = result.identity.T
    rows = pd.DataFrame({"domain": np.array(result.domains)[domains], "row": positions})
    if result.labels is not None:
        rows["label"] = np.array(result.classes)[result.labels]
    return rows


def _predictions(result: Predictions | Draws) -> pd.DataFrame:
    if isinstance(result, Draws):
        shares = [(result.draws == index).mean(0) for index in range(len(result.classes))]
        predicted, probabilities = result.mean, np.stack(shares, 1)
    else:
        predicted, probabilities = result.probabilities.argmax(1), result.probabilities
    rows = _rows(result).assign(prediction=np.array(result.classes)[predicted])
    return rows.join(pd.DataFrame(probabilities, columns=result.classes).add_prefix("probability_"))


def _module(model: Model | Posterior) -> nn.Module:
    from torch import nn

    from shiftbound.pipeline.tasks import tensors

    stack = tensors.network(model)
    members = [stack.members([index]).network() for index in range(len(stack))]
    return (members[0] if len(members) == 1 else nn.ModuleList(members)).eval()
