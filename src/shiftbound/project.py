"""The work of `shiftbound init`, `run` and `clean`, and the folders that `verify` compares."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

from shiftbound._support.errors import InputError

_PACKAGED = Path(__file__).parent / "_workflow"
WORKFLOW = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
"""The folder with the Snakefile: inside the installed package, or the checkout."""
SNAKEMAKE = (
    *(sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")),
    *("--workflow-profile", str(WORKFLOW / "profiles" / "default"), "--cores", "all"),
)


def initialise(folder: Path) -> list[Path]:
    """Copy the editable files into `folder`. A file that is already there is left alone."""
    written = []
    for pattern in ("config.*", "configs/*.yaml", "profiles/slurm/*.yaml", "examples/*.py"):
        for original in sorted(WORKFLOW.glob(pattern)):
            if not (copy := folder / original.relative_to(WORKFLOW)).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                written.append(shutil.copyfile(original, copy))
    return written


def launch(arguments: list[str]) -> NoReturn:
    """Become Snakemake, on the packaged workflow."""
    os.execv(sys.executable, [*SNAKEMAKE, *arguments])


def quick_study() -> Path:
    """The quick study's folder. If there is none, the shipped config runs first."""
    folder = Path("results", "quick")
    command = [*SNAKEMAKE, "--configfile", str(WORKFLOW / "config.yaml")]
    if not folder.exists() and subprocess.run(command, check=False).returncode:
        raise InputError("The quick study failed, so there is nothing to verify.")
    return folder


def reference_of(study: Path) -> Path:
    shipped = {path.name: path for path in (WORKFLOW / "results" / "reference").iterdir()}
    if (name := study.resolve().name) not in shipped:
        raise InputError(
            f"There is no reference for '{name}', only for: {', '.join(sorted(shipped))}. "
            "Name its folder with --reference."
        )
    return shipped[name]


def clean(config_files: list[Path], dry_run: bool) -> tuple[int, int]:
    """Remove the cache's files that none of the configs uses. Gives their number and bytes."""
    import yaml
    from snakemake.utils import update_config

    from shiftbound.study.cleaning import unused_files
    from shiftbound.study.jobs import Job
    from shiftbound.workflow import default_config, lock, prepare

    in_use: dict[Path, list[Job]] = defaultdict(list)
    for file in config_files:
        try:
            given = dict(yaml.safe_load(file.read_bytes()))
        except (yaml.YAMLError, TypeError, ValueError) as error:
            raise InputError(f"{file} is not a YAML config: {error}") from error
        config = {} if "datasets" in given else yaml.safe_load(default_config().read_bytes())
        update_config(config, given)
        study = prepare(config)
        in_use[study.store.root.resolve()] += study.jobs
    with ExitStack() as locks:
        for running in (path for cache in in_use for path in cache.glob("locks/*")):
            locks.enter_context(lock(running))
        unused = [path for cache, jobs in in_use.items() for path in unused_files(cache, jobs)]
        size = sum(path.stat().st_size for path in unused)
        for path in () if dry_run else unused:
            path.unlink()
    return len(unused), size
