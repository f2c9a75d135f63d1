"""What this machine can do, found without importing torch."""

import importlib.metadata
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Literal

from shiftbound.settings.schedule import Precision


@cache
def gpu_capabilities() -> tuple[float, ...]:
    """The compute capability of each NVIDIA GPU that the installed torch could use."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if hidden or not shutil.which("nvidia-smi") or "+cpu" in importlib.metadata.version("torch"):
        return ()
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return tuple(map(float, answer.stdout.split())) if answer.returncode == 0 else ()


@cache
def cpu_flags() -> frozenset[str]:
    description = Path("/proc/cpuinfo")
    return frozenset(description.read_text().split() if description.exists() else ())


@cache
def resolve_precision(precision: Precision, device: str) -> Literal["float32", "bfloat16"]:
    """`auto` means bfloat16 only where it is native: emulated, it is slower than float32."""
    if precision != "auto":
        return precision
    if device == "cuda":
        native = min(gpu_capabilities(), default=0) >= 8
    else:
        native = not cpu_flags().isdisjoint({"avx512_bf16", "amx_bf16"})
    return "bfloat16" if native else "float32"
