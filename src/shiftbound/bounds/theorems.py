"""The bounds of Sicilia et al. 2022, from their terms. `m` is the size of the target sample."""

import math

from shiftbound.bounds.concentration import hoeffding, inverse_binary_kl


def complexity(kl: float, m: int, delta: float) -> float:
    """sqrt((KL + ln sqrt(4m) - ln delta) / 2m), the last term of Theorems 2 and 6."""
    return math.sqrt((kl + math.log(math.sqrt(4 * m) / delta)) / (2 * m))


def adaptation_bound(
    source_risk: float,
    divergence: float,
    adaptability: float,
    kl: float,
    m: int,
    delta: float = 0.05,
    flatness: float = 0.0,
) -> float:
    """Theorem 2 as printed; with `flatness`, Theorem 6 or Corollary 1. Not clipped.

    With a trained critic's divergence this is an estimate of the bound, not a guarantee: the
    theorems need the supremum over all critics.
    """
    return flatness + adaptability + source_risk + divergence + complexity(kl, m, delta)


def certificate(empirical: float, draws: int, kl: float, m: int, delta: float = 0.05) -> float:
    """klinv(klinv(min(1, s), ln(2 / delta) / k), (KL + ln(4 sqrt(m) / delta)) / m).

    This bounds the population Gibbs risk with probability 1 - delta, provided that s is at least
    the mean target-sample error of k independent posterior draws, the m >= 8 target rows are
    i.i.d., and the prior did not depend on them (Maurer 2004; Langford and Caruana 2001).
    """
    on_sample = inverse_binary_kl(min(1.0, empirical), math.log(2 / delta) / draws)
    return inverse_binary_kl(on_sample, (kl + math.log(4 * math.sqrt(m) / delta)) / m)


def population_adaptability(
    source_error: float, source_rows: int, target_error: float, target_rows: int, delta: float
) -> float:
    """An upper bound on the sample-independent adaptability, from one model's hold-out errors."""
    slack = hoeffding(source_rows, delta / 2) + hoeffding(target_rows, delta / 2)
    return source_error + target_error + slack


def uniform_complexity(vc_dimension: int, m: int, delta: float) -> float:
    """The last two terms of Theorem 1 (Ben-David et al. 2010), for two classes.

    With fewer rows than the VC dimension, ln(em / v) no longer bounds the growth function, and
    soon turns negative; there v = m is used in that term, which is valid.
    """
    confidence = -math.log(delta / 4)
    shattered = min(vc_dimension, m)
    growth = shattered * math.log(math.e * m / shattered)
    of_divergence = 4 * math.sqrt((4 * vc_dimension * math.log(2 * m) + confidence) / m)
    return of_divergence + 2 * math.sqrt((8 * growth + 2 * confidence) / m)


def germain_bound(source_risk: float, divergence: float, adaptability: float) -> float:
    """R_S + |d_S - d_T| / 2 + |e_S - e_T|, which bounds R_T on the samples for two classes only."""
    return source_risk + divergence / 2 + adaptability
