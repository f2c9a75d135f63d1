"""What a study was made from, and what has changed since it last finished."""

import importlib.metadata
import json
import os
import platform
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shiftbound._support import hardware
from shiftbound.settings.study import Study
from shiftbound.study.digests import file_digests
from shiftbound.study.graph import Graph, Task
from shiftbound.study.jobs import Job
from shiftbound.study.store import FORMAT_VERSION, Store

FILE = "provenance.json"
_PACKAGES = ("shiftbound", "snakemake", "torch", "torchvision", "transformers", "numpy", "scipy")
_LISTED = 8


def ingredients(study: Study, graph: Graph, report: Task) -> dict[str, Any]:
    """The resolved config, and the digests of the code and data that the report depends on."""
    code = {
        name: value
        for module in sorted(report.modules)
        for name, value in file_digests(module).items()
    }
    data = {
        file.path.name: file.content
        for task in graph.tasks.values()
        for file in task.files.values()
    }
    config = study.model_dump(
        mode="json", include={"study", "device", "precision", "figures", "datasets"}
    )
    return {
        "format": FORMAT_VERSION,
        "report": report.address,
        "config": config,
        "code": code,
        "data": data,
    }


def provenance(made_from: dict[str, Any], jobs: list[Job], store: Store) -> dict[str, Any]:
    """Adds this machine, and the time that each stage's tasks took when they ran."""
    seconds: dict[str, float] = {}
    for job in jobs:
        seconds[job.stage] = seconds.get(job.stage, 0) + sum(
            store.seconds(t.address) for t in job.tasks
        )
    versions = {name: importlib.metadata.version(name) for name in _PACKAGES}
    machine = {
        "platform": platform.platform(),
        "cores": os.cpu_count(),
        "gpu_capabilities": hardware.gpu_capabilities(),
    }
    return made_from | {
        "versions": versions | {"python": platform.python_version()},
        "hardware": machine,
        "seconds": {stage: round(total, 1) for stage, total in seconds.items()},
    }


def earlier_provenance(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / FILE).read_bytes()))
    except (OSError, ValueError):
        return {}


def explain(
    pending: list[tuple[Job, list[Task]]], now: dict[str, Any], before: dict[str, Any]
) -> str:
    """What will run and why, in the config's terms."""
    tasks = [task for _, missing in pending for task in missing]
    if not tasks:
        return "Every result is in the cache."
    fits = Counter(task.address.split("/")[0] for task in tasks if "schedule" in task.settings)
    minutes = sum(task.seconds for task in tasks) / 60 + len(pending) / 20
    duration = f"{max(minutes, 1):,.0f} min" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    disk = sum(task.stored_megabytes for task in tasks)
    lines = [
        f"To do: {fits.total():,} fits in {len(pending):,} jobs. "
        f"Very roughly {duration} of one CPU core, and {disk:,.0f} MB of disk."
    ]
    if fits:
        lines.append(
            "Fits: " + ", ".join(f"{count:,} {kind}" for kind, count in fits.items()) + "."
        )
    if before:
        reasons = list(_reasons(now, before)) or ["results are missing from the cache"]
        lines += [f"  because {reason}" for reason in reasons[:_LISTED]]
        lines += [f"  and {len(reasons) - _LISTED} more changes"] * (len(reasons) > _LISTED)
    return "\n".join(lines)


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
