"""Torch's switches that hold for a whole process. Only a job, which owns its process, sets them."""

import os

import torch

from shiftbound._support.hardware import cpu_flags


def configure_torch(device: str) -> None:
    """Call this before the first computation."""
    if device == "cpu":
        _use_onednn_where_exact()
        return
    # Float32 means float32: by default, convolutions would round to TF32.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS repeats only with this
    # A user's own layer may have no repeatable kernel, which is no reason to stop.
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]


def free_gpu_megabytes() -> float:
    return torch.cuda.mem_get_info()[0] / 2**20 if torch.cuda.is_available() else 0


def _use_onednn_where_exact() -> None:
    """On AMD it multiplies float32 matrices at twice MKL's speed.

    Allowing bfloat16 is the only way to reach oneDNN, which takes up the offer only with AMX.
    """
    if "avx512_bf16" not in cpu_flags() or "amx_bf16" in cpu_flags():
        return
    settings = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, settings.fp32_precision = settings.fp32_precision, "bf16"
    fine = torch.full((256, 256), 1 + 2**-20)
    if not torch.equal(fine @ torch.eye(256), fine):
        settings.fp32_precision = before
