"""Concentration inequalities."""

import math


def binary_kl(observed: float, true: float) -> float:
    """kl(q || p) = q ln(q / p) + (1 - q) ln((1 - q) / (1 - p))."""

    def term(q: float, p: float) -> float:
        return 0.0 if q == 0 else math.inf if p == 0 else q * math.log(q / p)

    return term(observed, true) + term(1 - observed, 1 - true)


def inverse_binary_kl(observed: float, budget: float) -> float:
    """The largest p with kl(observed || p) <= budget, rounded up.

    >>> round(inverse_binary_kl(0.1, (100 + math.log(4000)) / 10000), 4)
    0.1498
    """
    low, high = observed, 1.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if binary_kl(observed, middle) <= budget else (low, middle)
    return high


def hoeffding(count: int, delta: float) -> float:
    """sqrt(ln(2 / delta) / 2n): how far a mean of n values in [0, 1] strays, on either side."""
    return math.sqrt(math.log(2 / delta) / (2 * count))
