"""`shiftbound clean`: remove the cache's files that none of some configs uses."""

from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml
from snakemake.utils import update_config

from shiftbound._support.errors import InputError
from shiftbound._support.locations import default_config
from shiftbound.pipeline.cache.cleaning import lock, unused_files
from shiftbound.pipeline.workflow import prepare


def clean(config_files: list[Path], dry_run: bool) -> tuple[int, int]:
    """Gives the files' number and their bytes."""
    in_use: dict[Path, set[str]] = defaultdict(set)
    for file in config_files:
        study = prepare(_config(file), dry_run=True)
        study.packer.jobs_for(study.tasks)
        in_use[study.store.root.resolve()] |= {
            *study.packer.jobs,
            *(t.address for t in study.tasks),
        }
    with ExitStack() as locks:
        for cache in in_use:
            for running in cache.glob("locks/*"):
                locks.enter_context(lock(cache, running.name))
        unused = [path for cache, used in in_use.items() for path in unused_files(cache, used)]
        size = sum(path.stat().st_size for path in unused)
        for path in () if dry_run else unused:
            path.unlink()
    return len(unused), size


def _config(file: Path) -> dict[str, Any]:
    """As the Snakefile reads it."""
    try:
        given = dict(yaml.safe_load(file.read_bytes()))
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(f"{file} is not a YAML config: {error}") from error
    config = {} if "datasets" in given else yaml.safe_load(default_config().read_bytes())
    update_config(config, given)
    return config
