"""A cheap check model: kernel ridge regression that teaches itself the target."""

import torch
from torch import Tensor
from torch.nn import functional as F

MAX_ROWS = 2500
"""Rows of each side that the regression is fitted on. The rest are only scored."""
_BLOCK_ROWS = 4096


class KernelRidge:
    """Ridge regression on rows of length 1, with the kernel exp(sharpness (x . y - 1))."""

    def __init__(self, rows: Tensor, sharpness: float = 2.0, ridge: float = 0.3) -> None:
        self._rows, self._sharpness = rows, sharpness
        kernel = self._kernel(rows)
        kernel.diagonal().add_(ridge)
        self._inverse = torch.cholesky_inverse(torch.linalg.cholesky(kernel))

    def leave_one_out(self, values: Tensor) -> Tensor:
        """Each fitted row's prediction from all the others."""
        return values - self._inverse @ values / self._inverse.diagonal()[:, None]

    def predict(self, values: Tensor, rows: Tensor) -> Tensor:
        weights = self._inverse @ values
        return torch.cat([self._kernel(block) @ weights for block in rows.split(_BLOCK_ROWS)])

    def _kernel(self, rows: Tensor) -> Tensor:
        return (rows @ self._rows.T).sub_(1).mul_(self._sharpness).exp_()


def self_taught_labels(
    source: Tensor,
    labels: Tensor,
    target: Tensor,
    classes: int,
    rounds: int = 6,
    balance: float = 0.5,
) -> Tensor:
    """Labels for the target, for each row of `labels`, which label the source.

    Each side is centred on its own mean. After a fit on the source, each round turns the target's
    scores into soft labels, pulls their class shares towards the source's by `balance`, and scores
    each target row again from all the other rows. Rows should be in random order.
    """
    source, target = (F.normalize(x.flatten(1) - x.flatten(1).mean(0)) for x in (source, target))
    source, fitted, others = source[:MAX_ROWS], target[:MAX_ROWS], target[MAX_ROWS:]
    on_source, on_both = KernelRidge(source), KernelRidge(torch.cat([source, fitted]))
    results = []
    for known in F.one_hot(labels[:, :MAX_ROWS], classes).float():
        shares = known.mean(0)
        scores = on_source.predict(known - shares, target) + shares
        for remaining in reversed(range(rounds)):
            soft = (scores[:MAX_ROWS] / 0.1).softmax(1)
            soft = F.normalize(soft * ((shares + 1e-6) / (soft.mean(0) + 1e-6)) ** balance, p=1)
            values = torch.cat([known, soft]) - shares
            scores = on_both.leave_one_out(values)[len(source) :] + shares
            if not remaining:
                scores = torch.cat([scores, on_both.predict(values, others) + shares])
        results.append(scores.argmax(1))
    return torch.stack(results)
