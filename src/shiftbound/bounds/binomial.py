"""Exact one-sided bounds on a binomial rate (Clopper and Pearson 1934)."""

from scipy.special import betaincinv


def binomial_upper(events: float, trials: int, delta: float) -> float:
    """An exact upper bound on a rate: the p with ``P(Binomial(trials, p) <= events) = delta``.

    Parameters
    ----------
    events : float
        How many trials had the event.
    trials : int
        How many independent trials there were.
    delta : float
        The chance that the bound may fail.

    Returns
    -------
    float
        The bound.

    References
    ----------
    Clopper and Pearson, "The Use of Confidence or Fiducial Limits Illustrated in the Case of the
    Binomial", Biometrika 1934.

    Examples
    --------
    >>> round(binomial_upper(0, 100, delta=0.05), 4)
    0.0295
    """
    return 1.0 if events >= trials else float(betaincinv(events + 1, trials - events, 1 - delta))


def binomial_lower(events: float, trials: int, delta: float) -> float:
    """An exact lower bound on a rate: the p with ``P(Binomial(trials, p) >= events) = delta``.

    Parameters
    ----------
    events : float
        How many trials had the event.
    trials : int
        How many independent trials there were.
    delta : float
        The chance that the bound may fail.

    Returns
    -------
    float
        The bound.

    References
    ----------
    Clopper and Pearson, "The Use of Confidence or Fiducial Limits Illustrated in the Case of the
    Binomial", Biometrika 1934.

    Examples
    --------
    >>> round(binomial_lower(100, 100, delta=0.05), 4)
    0.9705
    """
    return 1 - binomial_upper(trials - events, trials, delta)
