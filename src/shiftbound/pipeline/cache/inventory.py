"""Which of a study's results are in the store, whole and up to date."""

from collections.abc import Iterable
from dataclasses import dataclass

from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.cache.store import Header, Store, lineage


@dataclass(frozen=True)
class Inventory:
    current: dict[str, Header]
    """By address."""
    damaged: list[str]
    outdated: set[str]
    """Made from results that have since been computed again, with other numbers."""

    @classmethod
    def of(cls, tasks: Iterable[Task[Artifact]], store: Store) -> Inventory:
        """`tasks` are in an order in which they can run."""
        stored = [task for task in tasks if task.stage]
        current, damaged = store.survey(task.address for task in stored)
        outdated: set[str] = set()
        for task in stored:
            if task.address not in current:
                continue
            sources = [source.address for source in task.sources]
            comparable = all(source in current for source in sources)
            if not outdated.isdisjoint(sources) or (
                comparable
                and current[task.address].made_from != lineage(current[s].checksum for s in sources)
            ):
                outdated.add(task.address)
                del current[task.address]
        return cls(current, damaged, outdated)

    def __contains__(self, task: Task[Artifact]) -> bool:
        return task.address in self.current
