"""Which task gives which row of which table."""

from typing import Any

from shiftbound.study.graph import Task


class Records:
    def __init__(self) -> None:
        self._entries: dict[object, dict[str, Any]] = {}
        self._positions: dict[Task, int] = {}

    def add(self, table: str, labels: dict[str, Any], *tasks: Task) -> None:
        """The first task gives the row's numbers; the restarts of all of them are counted."""
        positions = [self._positions.setdefault(task, len(self._positions)) for task in tasks]
        # A list, since the order of a dictionary would not enter the key.
        entry = {"table": table, "labels": [*labels.items()], "results": positions}
        self._entries[table, *labels.values()] = entry

    @property
    def entries(self) -> list[dict[str, Any]]:
        """Each row once, however many analyses asked for it."""
        return list(self._entries.values())

    @property
    def tasks(self) -> list[Task]:
        return list(self._positions)
