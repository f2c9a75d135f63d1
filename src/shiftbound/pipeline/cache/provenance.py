"""What a study was made from, and with what."""

import importlib.metadata
import json
import os
import platform
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from shiftbound._support import hardware
from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache.code import SOURCE_ROOT, is_ours
from shiftbound.pipeline.cache.graph import Graph, Task
from shiftbound.pipeline.cache.store import FORMAT_VERSION, Header
from shiftbound.settings.study import Study

FILE = "provenance.json"


def ingredients(study: Study, graph: Graph, page: Task[Artifact]) -> dict[str, Any]:
    """The resolved config, and the digests of the code and data that the report depends on."""
    modules = sorted(page.modules)
    code = {
        file: value.syntax for module in modules for file, value in graph.code_files(module).items()
    }
    ours = {f: value for f, value in sorted(code.items()) if is_ours(f)}
    files = [file for task in graph.tasks.values() for file in task.files.values()]
    files += [file for module in modules for file in graph.declared_files(module)]
    config = study.model_dump(
        mode="json", include={"study", "device", "precision", "figures", "datasets"}
    )
    return {
        "format": FORMAT_VERSION,
        "report": page.address,
        "config": config,
        "code": {file.relative_to(SOURCE_ROOT).as_posix(): value for file, value in ours.items()}
        | _by_short_name({file: value for file, value in code.items() if file not in ours}),
        "data": _by_short_name({file.path: file.content for file in files}),
    }


def _by_short_name(digests: Mapping[Path, str]) -> dict[str, str]:
    """A file's name is its base name, after as many of its folders as tell it from the others."""
    named = {}
    for path, value in sorted(digests.items()):
        others = [other.parts for other in digests if other != path]
        length = 1
        while any(parts[-length:] == path.parts[-length:] for parts in others):
            length += 1
        named[Path(*path.parts[-length:]).as_posix()] = value
    return named


def provenance(
    made_from: dict[str, Any], results: Iterable[tuple[Task[Artifact], Header]]
) -> dict[str, Any]:
    """Adds this machine, and what computed the results and how long it took, when they ran."""
    seconds: dict[str, float] = defaultdict(float)
    stages: dict[tuple[tuple[str, str], ...], Counter[str]] = defaultdict(Counter)
    for task, header in results:
        seconds[str(task.stage)] += header.seconds
        stages[tuple(sorted(header.environment.items()))][str(task.stage)] += 1
    environments = [dict(environment) for environment in sorted(stages)]
    used = {
        name: ", ".join(sorted({each[name] for each in environments if name in each}))
        for name in sorted({name for each in environments for name in each} - {"device"})
    }
    machine = {
        "platform": platform.platform(),
        "cores": os.cpu_count(),
        "gpu_capabilities": hardware.gpu_capabilities(),
    }
    return made_from | {
        "versions": used | {"snakemake": importlib.metadata.version("snakemake")},
        "environments": [dict(each) | {"results": stages[each]} for each in sorted(stages)],
        "hardware": machine,
        "seconds": {stage: round(total, 1) for stage, total in seconds.items()},
    }


def earlier_provenance(folder: Path) -> dict[str, Any]:
    """Empty unless shiftbound's own record is there."""
    try:
        record = dict(json.loads((folder / FILE).read_bytes()))
    except OSError, TypeError, ValueError:
        return {}
    return record if {"format", "report", "config", "code", "data"} <= record.keys() else {}
