"""Choose the tasks of a job that run side by side, so that their fits can share a stack."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from shiftbound.pipeline.execution.specs import TaskSpec


class Room(NamedTuple):
    megabytes: float
    seconds: float = math.inf
    """Estimated for one CPU core. A wave is stored at its end, so a kill can lose this much."""


CPU_ROOM = Room(1000, 60)


def waves(
    tasks: Mapping[str, TaskSpec], sources_of: Callable[[TaskSpec], set[str]], room: Room
) -> Iterator[list[str]]:
    """The addresses in their order, but that a task brings forward others of its function."""
    pending = dict(tasks)
    while pending:
        (address, first), *later = pending.items()
        wave, megabytes, seconds = [address], first.stack_megabytes, first.estimated_seconds
        for address, task in later if first.stack_megabytes else ():
            is_alike = task.function == first.function and task.stack_megabytes
            if is_alike and pending.keys().isdisjoint(sources_of(task)):
                megabytes += task.stack_megabytes
                seconds += task.estimated_seconds
                if megabytes > room.megabytes or seconds > room.seconds:
                    break
                wave.append(address)
        yield wave
        for address in wave:
            del pending[address]
