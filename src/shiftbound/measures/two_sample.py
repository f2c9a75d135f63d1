"""Maximum mean discrepancy (Gretton et al. 2012)."""

import torch
from torch import Tensor

MAX_ROWS = 1000


def mmd(source: Tensor, target: Tensor) -> float:
    """The unbiased squared MMD, with the kernel exp(-|x - y|^2 / median squared distance).

    It takes the first 1,000 rows of each side. On a model's softmax outputs it is the black-box
    shift statistic.
    """
    source, target = source[:MAX_ROWS].flatten(1).double(), target[:MAX_ROWS].flatten(1).double()
    pooled = torch.cat([source, target])
    distances = torch.cdist(pooled, pooled).square()
    distinct = ~torch.eye(len(pooled), dtype=torch.bool, device=pooled.device)
    kernel = torch.exp(-distances / distances[distinct].median().clamp_min(1e-12)) * distinct
    n, m = len(source), len(target)
    within = kernel[:n, :n].sum() / (n * (n - 1)) + kernel[n:, n:].sum() / (m * (m - 1))
    return float(within - 2 * kernel[:n, n:].mean())
