"""Adaptation objectives as a config names them, and the values of their options to sweep."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Annotated

from pydantic import Field, JsonValue, WithJsonSchema, field_validator

from shiftbound.settings.base import Name, Settings

CONTROL = "no_penalty"
_RESERVED = (CONTROL, "no penalty", "source_only", "source only")
NOTHING_SWEPT = "none"


class Objective(Settings):
    function: str
    """`dann`, or `my_file.py:name`."""
    name: Name | None = None
    """In tables and figures. By default, the function's."""
    options: dict[str, Annotated[JsonValue, WithJsonSchema({})]] = Field(default_factory=dict)
    """Its keyword arguments. A list is swept, so a value that is itself a list goes in another."""

    @property
    def method(self) -> str:
        """In the column `method`. Entries that share it are one sweep."""
        return self.name or self.function

    @field_validator("options")
    @classmethod
    def _read_exponents(cls, options: dict[str, JsonValue]) -> dict[str, JsonValue]:
        return {key: _with_numbers(value) for key, value in options.items()}

    def combinations(self) -> Iterator[dict[str, JsonValue]]:
        lists = {k: v if isinstance(v, list) else [v] for k, v in sorted(self.options.items())}
        return (dict(zip(lists, values, strict=True)) for values in product(*lists.values()))


@dataclass(frozen=True)
class Variant:
    """An objective with one value for each option."""

    method: str
    function: str
    options: dict[str, JsonValue]
    swept: str = NOTHING_SWEPT
    """The options that tell it from the method's other variants, like `weight=0.1`."""


def variants_of(objectives: Sequence[Objective]) -> list[Variant]:
    """Each once, with the methods in the order of their names."""
    sweeps: dict[tuple[str, str], list[dict[str, JsonValue]]] = defaultdict(list)
    for objective in objectives:
        sweep = sweeps[objective.method, objective.function]
        for options in objective.combinations():
            if options not in sweep:
                sweep.append(options)
    return [
        Variant(method, function, options, _swept(options, sweep))
        for (method, function), sweep in sorted(sweeps.items())
        for options in sweep
    ]


def objective_problems(objectives: Sequence[Objective]) -> Iterator[str]:
    functions: dict[str, str] = {}
    for objective in objectives:
        method = objective.method
        if functions.setdefault(method, objective.function) != objective.function:
            yield f"two functions are named '{method}'. Give each its own name."
        if method.lower() in _RESERVED:
            yield f"'{method}' names a baseline. Choose another name."
        for key in [key for key, value in objective.options.items() if value == []]:
            yield f"the option '{key}' of {method} has no values. Give at least one."
        if objective.function == "dann" and not all(
            key == "weight" and isinstance(value, int | float)
            for options in objective.combinations()
            for key, value in options.items()
        ):
            yield "the only option of dann is `weight`, a number. Remove or correct the others."


def _swept(options: dict[str, JsonValue], sweep: list[dict[str, JsonValue]]) -> str:
    differing = [
        f"{key}={value}"
        for key, value in options.items()
        if any(key not in other or other[key] != value for other in sweep)
    ]
    return ", ".join(differing) or NOTHING_SWEPT


def _with_numbers(value: JsonValue) -> JsonValue:
    """YAML reads 1e-3 as text."""
    if isinstance(value, list):
        return [*map(_with_numbers, value)]
    if isinstance(value, str) and re.fullmatch(r"[-+]?\d+\.?\d*[eE][-+]?\d+", value):
        return float(value)
    return value
