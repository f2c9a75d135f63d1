"""Find the cache's files that no study in use needs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from shiftbound.study.jobs import Job

_RESULT = re.compile(r"(\w+/[0-9a-f]{20})\.(safetensors|json)")
_OF_JOB = re.compile(r"(?:jobs|logs|benchmarks)/(\w+/.+-[0-9a-f]{12})\.(json|done|log|tsv)")
_PARTIAL = re.compile(r".*/\.[0-9a-f]{32}\.partial")


def unused_files(cache: Path, jobs: Iterable[Job]) -> Iterator[Path]:
    """Only files with names that shiftbound gives are ever listed."""
    used = set()
    for job in jobs:
        used |= {job.key, *(task.address for task in job.tasks)}
    for path in sorted(cache.rglob("*")):
        name = path.relative_to(cache).as_posix()
        match = _RESULT.fullmatch(name) or _OF_JOB.fullmatch(name)
        if (match and match[1] not in used) or _PARTIAL.fullmatch(name):
            yield path
