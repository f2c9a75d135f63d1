"""What tasks take and return: frozen dataclasses that the store can save and load.

A field holds an array, a dictionary of arrays, or a value that JSON can hold.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
NO_LABELS = "the target has no labels"
NOT_ALIGNED = "no check model aligned the domains"


@dataclass(frozen=True)
class Artifact:
    """The result of a task. Its plain values become a table's columns, if a row names the task."""

    restarts: int = field(default=0, kw_only=True)
    """How often the fit diverged and started again. The worker sets it."""

    def save(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """The arrays by name, and the other values."""
        arrays, values = {}, {}
        for name in (each.name for each in fields(self)):
            value = getattr(self, name)
            if isinstance(value, np.ndarray):
                arrays[name] = value
            elif isinstance(value, dict) and any(isinstance(v, np.ndarray) for v in value.values()):
                arrays |= {f"{name}/{key}": array for key, array in value.items()}
            else:
                values[name] = value
        return arrays, values

    @classmethod
    def load(cls, arrays: Mapping[str, Array], values: Mapping[str, Any]) -> Self:
        """The inverse of `save`."""
        given = dict(values)
        for path, array in arrays.items():
            name, _, key = path.partition("/")
            if key:
                given.setdefault(name, {})[key] = array
            else:
                given[name] = array
        return cls(**given)


@dataclass(frozen=True)
class RawDomain(Artifact):
    """A domain's rows before encoding: without duplicates, and shuffled."""

    name: str
    items: dict[str, Array]
    """`pixels`, or the rows' `bytes` end to end with their `ends`."""
    labels: Array
    positions: Array
    """Each row's place, from 0, in the order in which its reader gave it."""
    classes: list[str]
    rows: int
    rows_read: int
    duplicates: int
    labelled: bool = True
    width: int | None = None
    """The number of features, where the rows are a table's."""


@dataclass(frozen=True)
class RawFeatures(Artifact):
    """What an encoder made of a domain, before scaling."""

    name: str
    outputs: dict[str, Array]
    labels: Array
    positions: Array
    classes: list[str]


@dataclass(frozen=True)
class UnlabelledSample(Artifact):
    """All that a label-free task is given of a target."""

    inputs: Array
    classes: list[str]
    numeric: int | None = None
    groups: Array | None = None


@dataclass(frozen=True)
class Sample(Artifact):
    """Scaled inputs, their labels if there are any, and which rows they are."""

    inputs: Array
    labels: Array | None
    classes: list[str]
    domains: list[str]
    identity: Array
    """For each row, its domain as an index into `domains`, and its position in that domain."""
    numeric: int | None = None
    """Of a table with text columns, how many of the first features are numbers."""
    groups: Array | None = None
    """Rows with one number are related, and stay on one side of each split."""

    @classmethod
    def of_domain(
        cls, domain: RawDomain | RawFeatures, inputs: Array, labels: Array | None
    ) -> Sample:
        identity = np.stack([np.zeros_like(domain.positions), domain.positions], 1)
        return cls(inputs, labels, domain.classes, [domain.name], identity)

    @property
    def known_labels(self) -> Array:
        if self.labels is None:
            raise ValueError(f"A task that needs labels was planned on {self.domains}.")
        return self.labels

    def take(self, rows: Array) -> Sample:
        labels, groups = (None if v is None else v[rows] for v in (self.labels, self.groups))
        inputs, identity = self.inputs[rows], self.identity[rows]
        return replace(self, inputs=inputs, labels=labels, identity=identity, groups=groups)


class Blueprint(TypedDict):
    """How to build a network that takes a model's weights."""

    architecture: str
    options: dict[str, Any]
    shape: list[int]
    classes: int
    part: str
    """The submodule to keep, or '' for all of it."""


@dataclass(frozen=True)
class Model(Artifact):
    """A stack of networks. Each of the weights has one leading entry per member."""

    weights: dict[str, Array]
    blueprint: Blueprint
    classes: list[str]


@dataclass(frozen=True)
class Posterior(Model):
    """A Gaussian over weights. As a `Model`, it is its mean network."""

    scale: Array
    kl: float


@dataclass(frozen=True)
class Draws(Artifact):
    """The classes that a posterior's draws, as (draws, rows), and its mean give to a sample."""

    draws: Array
    mean: Array
    labels: Array | None
    classes: list[str]
    domains: list[str]
    identity: Array
    kl: float


@dataclass(frozen=True)
class Predictions(Artifact):
    """A model's class probabilities for the rows of a sample."""

    probabilities: Array
    labels: Array | None
    classes: list[str]
    domains: list[str]
    identity: Array


@dataclass(frozen=True)
class Errors(Artifact):
    """A model's errors on a source and a target."""

    wrong: dict[str, Array]
    """Under `target`, its mistakes there, if the target has labels."""
    source_rows: int
    target_rows: int
    majority_error: float
    source_error: float
    target_error: float | None
    error_gap: float | None
    note: str


@dataclass(frozen=True)
class Divergence(Artifact):
    divergence: float


@dataclass(frozen=True)
class Document(Artifact):
    """A table, a figure or the page, as the bytes of its files by their suffixes."""

    name: str
    title: str
    caption: str
    files: dict[str, Array]
