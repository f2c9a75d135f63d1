"""What this machine can do, found without importing torch."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

Precision = Literal["auto", "float32", "bfloat16"]


@dataclass(frozen=True)
class Gpus:
    usable: dict[str, float] = field(default_factory=dict)
    """The compute capability of each, by its entry in CUDA_VISIBLE_DEVICES."""
    problem: str = ""
    """Why none is usable, on a machine that has one."""


@cache
def gpus() -> Gpus:
    """The NVIDIA GPUs that torch can compute on. It is asked in a process of its own."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible in ("", "-1") or not shutil.which("nvidia-smi"):
        return Gpus()
    command = [sys.executable, "-P", str(Path(__file__).with_name("gpu_probe.py"))]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode:
        return Gpus(problem=(answer.stderr.strip() or "torch crashed").splitlines()[-1])
    found = json.loads(answer.stdout.splitlines()[-1])
    usable = {
        visible.split(",")[int(index)] if visible else index: capability
        for index, capability in found["working"].items()
    }
    return Gpus(usable, found["problem"])


def gpu_capabilities() -> tuple[float, ...]:
    return tuple(gpus().usable.values())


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
