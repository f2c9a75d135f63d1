"""`shiftbound run`: become Snakemake, on the packaged workflow."""

import os
import sys
from typing import NoReturn

from shiftbound._support.locations import WORKFLOW

SNAKEMAKE = (
    *(sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")),
    *("--workflow-profile", str(WORKFLOW / "profiles" / "default"), "--cores", "all"),
)


def launch(arguments: list[str]) -> NoReturn:
    os.execv(sys.executable, [*SNAKEMAKE, *arguments])
