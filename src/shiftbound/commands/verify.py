"""`shiftbound verify`: find a study and its reference, and compare them."""

import subprocess
from pathlib import Path

from shiftbound._support.errors import InputError
from shiftbound._support.locations import WORKFLOW
from shiftbound.commands.run import SNAKEMAKE
from shiftbound.pipeline.verify.comparison import Comparison, compare


def verify(study: Path | None, reference: Path | None) -> Comparison:
    study = study or quick_study()
    return compare(study, reference or reference_of(study))


def quick_study() -> Path:
    """The quick study's folder. If there is none, the shipped config runs first."""
    folder = Path("results", "quick")
    command = [*SNAKEMAKE, "--configfile", str(WORKFLOW / "config.yaml")]
    if not (folder / "tables").exists() and subprocess.run(command, check=False).returncode:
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
