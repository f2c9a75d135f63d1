"""What a run will do and why, in the config's terms."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache.environment import versions
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.cache.inventory import Inventory

_LISTED = 8


def explain(
    jobs: Sequence[Sequence[Task[Artifact]]],
    inventory: Inventory,
    now: dict[str, Any],
    before: dict[str, Any],
) -> str:
    """`jobs` are those left to run. `now` and `before` are the study's provenance."""
    tasks = [task for job in jobs for task in job]
    if not tasks:
        return "Every result is in the cache."
    fits = Counter(task.kind for task in tasks if task.is_fit)
    seconds = sum(task.cost.seconds for task in tasks) + 3 * len(jobs)
    disk = sum(task.cost.stored_megabytes for task in tasks)
    lines = [
        f"To do: {fits.total():,} fits in {len(jobs):,} jobs. "
        f"Very roughly {duration(seconds)} of one CPU core, and {disk:,.0f} MB of disk."
    ]
    if fits:
        lines.append(f"Fits: {', '.join(f'{count:,} {kind}' for kind, count in fits.items())}.")
    reasons = [f"the cached result {address} is damaged" for address in inventory.damaged]
    if inventory.outdated:
        reasons.append(f"{len(inventory.outdated):,} results rest on others that were recomputed")
    if before:
        reasons = [*reasons, *_reasons(now, before)] or ["results are missing from the cache"]
    lines += [f"  because {reason}" for reason in reasons[:_LISTED]]
    if len(reasons) > _LISTED:
        lines.append(f"  and {len(reasons) - _LISTED} more changes")
    return "\n".join(lines)


def duration(seconds: float) -> str:
    return f"{max(seconds / 60, 1):,.0f} min" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"


def other_environments(inventory: Inventory, devices: dict[str, str]) -> list[str]:
    """Where cached results were made otherwise than they would be now. `devices` is by address."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for address, header in inventory.current.items():
        today = versions() | {"device": devices[address]}
        for name, then in header.environment.items():
            if today.get(name, then) != then:
                counts[name, then, today[name]] += 1
    lines = [
        f"Note: {count:,} cached results were made with {name} {then}; now it is {today}."
        for (name, then, today), count in sorted(counts.items())
    ]
    return [*lines, "They are kept. --forceall computes them again."] if lines else []


def _reasons(now: dict[str, Any], before: dict[str, Any]) -> Iterator[str]:
    datasets, earlier = now["config"]["datasets"], before["config"]["datasets"]
    yield from (f"the dataset {name} is new" for name in datasets if name not in earlier)
    yield from (f"the dataset {name} is gone" for name in earlier if name not in datasets)
    changed: dict[str, list[str]] = {}
    for name in filter(earlier.__contains__, datasets):
        for change in _changes(datasets[name], earlier[name]):
            changed.setdefault(change, []).append(name)
    yield from (f"{change} in {', '.join(names)}" for change, names in changed.items())
    yield from _changes(now["config"] | {"datasets": 0}, before["config"] | {"datasets": 0})
    for kind in ("code", "data"):
        yield from (
            f"the {kind} in {name} changed"
            for name, value in now[kind].items()
            if before[kind].get(name, value) != value
        )


def _changes(now: dict[str, Any], before: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in now.items():
        if isinstance(value, dict) and isinstance(before.get(key), dict):
            yield from _changes(value, before[key], f"{prefix}{key}.")
        elif value != before.get(key, value):
            yield f"{prefix}{key} went from {json.dumps(before[key])} to {json.dumps(value)}"
