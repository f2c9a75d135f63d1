"""The index by which `load_study` finds a study's results in the cache."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from shiftbound.pipeline.execution.specs import Work

FILE = ".contents.json"


@dataclass(frozen=True)
class Contents:
    shelved: dict[str, str]
    """The address of each name under features, models and predictions."""
    fits: dict[str, str]
    """The address of each fit, by its name."""
    work: Work
    """What it takes to read them."""
    tables: dict[str, str]
    """The fingerprint of each table that belongs with them, by its file's name."""


ADAPTER = TypeAdapter(Contents)
