"""Exact one-sided bounds on a binomial rate (Clopper and Pearson 1934)."""

from scipy.special import betaincinv


def binomial_upper(events: float, trials: int, delta: float) -> float:
    return 1.0 if events >= trials else float(betaincinv(events + 1, trials - events, 1 - delta))


def binomial_lower(events: float, trials: int, delta: float) -> float:
    return 1 - binomial_upper(trials - events, trials, delta)
