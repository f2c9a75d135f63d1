"""An adaptation objective of your own. Name it in the config:

dann: {objectives: [dann, examples/coral.py:coral]}
"""

from torch import Tensor


def coral(source: Tensor, target: Tensor, weight: float = 10.0) -> Tensor:
    """CORAL (Sun and Saenko 2016): the distance between the covariances of two batches' encodings.

    Each is (rows, features). The trace of the source's covariance sets the unit, in place of the
    paper's 4 d^2, so that one weight suits encoders of any width.
    """
    source, target = (side - side.mean(0) for side in (source, target))

    def inner(left: Tensor, right: Tensor) -> Tensor:
        # Through the rows' products, which is cheaper than the covariances when features are many.
        return (left @ right.T).square().mean()

    distance = inner(source, source) + inner(target, target) - 2 * inner(source, target)
    return weight * distance / (source.detach().square().sum(1).mean().square() + 1e-12)
