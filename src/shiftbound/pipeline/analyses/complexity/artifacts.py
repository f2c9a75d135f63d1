"""The points of the two pictures."""

from dataclasses import dataclass

from shiftbound.pipeline.artifacts import (
    Artifact,
)


@dataclass(frozen=True)
class ToyResult(Artifact):
    objective: float
    target_error: float
    mean_target_error: float
    worst_target_error: float
    x: list[float]
    y: list[float]
    encoding: list[float]
    label: list[int]
    domain: list[str]


@dataclass(frozen=True)
class Points(Artifact):
    x: list[float]
    y: list[float]
    label: list[str]
    domain: list[str]
