"""`shiftbound init`: start a study's working folder."""

import shutil
from pathlib import Path

from shiftbound._support.locations import WORKFLOW


def initialise(folder: Path) -> list[Path]:
    """Copy the editable files into `folder`. A file that is already there is left alone."""
    written = []
    for pattern in ("config.*", "configs/*.yaml", "profiles/slurm/*.yaml", "examples/*.py"):
        for original in sorted(WORKFLOW.glob(pattern)):
            if not (copy := folder / original.relative_to(WORKFLOW)).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                written.append(shutil.copyfile(original, copy))
    return written
