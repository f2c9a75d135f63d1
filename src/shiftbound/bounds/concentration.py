"""Concentration inequalities."""

import math


def binary_kl(observed: float, true: float) -> float:
    """The KL divergence between two coins: ``q ln(q / p) + (1 - q) ln((1 - q) / (1 - p))``.

    Parameters
    ----------
    observed, true : float
        The chances q and p, from 0 to 1.

    Returns
    -------
    float
        In nats. It is infinite if p rules out what q allows.

    References
    ----------
    Langford and Seeger, "Bounds for Averaging Classifiers", 2001.

    Examples
    --------
    >>> round(binary_kl(0.1, 0.2), 4)
    0.0367
    """

    def term(q: float, p: float) -> float:
        return 0.0 if q == 0 else math.inf if p == 0 else q * math.log(q / p)

    return term(observed, true) + term(1 - observed, 1 - true)


def inverse_binary_kl(observed: float, budget: float) -> float:
    """The largest rate that an observed one allows: ``max {p : kl(observed || p) <= budget}``.

    Parameters
    ----------
    observed : float
        The rate in the sample.
    budget : float
        The largest KL divergence, in nats.

    Returns
    -------
    float
        The rate, found by bisection and rounded up.

    References
    ----------
    Langford and Seeger, "Bounds for Averaging Classifiers", 2001.

    Examples
    --------
    >>> round(inverse_binary_kl(0.1, (100 + math.log(4000)) / 10000), 4)
    0.1498
    """
    low, high = observed, 1.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if binary_kl(observed, middle) <= budget else (low, middle)
    return high


def hoeffding(count: int, delta: float) -> float:
    """How far a mean of independent values in [0, 1] can stray: ``sqrt(ln(2 / delta) / (2 n))``.

    Parameters
    ----------
    count : int
        The number of values, n.
    delta : float
        The chance that it strays further, on either side.

    Returns
    -------
    float
        The distance from its expectation.

    References
    ----------
    Hoeffding, "Probability Inequalities for Sums of Bounded Random Variables", JASA 1963.

    Examples
    --------
    >>> round(hoeffding(1000, delta=0.05), 4)
    0.0429
    """
    return math.sqrt(math.log(2 / delta) / (2 * count))
