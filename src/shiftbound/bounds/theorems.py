"""The bounds of Sicilia et al. 2022, from their terms. `m` is the size of the target sample."""

import math

from shiftbound.bounds.concentration import hoeffding, inverse_binary_kl


def complexity(kl: float, m: int, delta: float) -> float:
    """What a PAC-Bayes bound adds for the step from the sample to the population.

    This is ``sqrt((KL + ln sqrt(4 m) - ln delta) / (2 m))``.

    Parameters
    ----------
    kl : float
        The KL divergence of the posterior from the prior, in nats.
    m : int
        The number of target rows.
    delta : float
        The chance that the bound may fail.

    Returns
    -------
    float
        The last term of `adaptation_bound`.

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang, "PAC-Bayesian Domain Adaptation Bounds for Multiclass
    Learners", UAI 2022, Theorems 2 and 6.

    Examples
    --------
    >>> round(complexity(kl=10, m=1000, delta=0.05), 4)
    0.0926
    """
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
    """A bound on a Gibbs predictor's target risk, as the sum of its terms.

    This is ``flatness + adaptability + source_risk + divergence + complexity(kl, m, delta)``. With
    a trained critic's divergence it is an estimate of the bound, not a guarantee: the theorems need
    the supremum over all critics.

    Parameters
    ----------
    source_risk : float
        The mean error of the posterior's draws on the source sample.
    divergence : float
        How much more two classifiers can disagree on one sample than on the other.
    adaptability : float
        The least source error plus target error of any one classifier.
    kl : float
        The KL divergence of the posterior from the prior, in nats.
    m : int
        The number of target rows.
    delta : float, default 0.05
        The chance that the bound may fail.
    flatness : float, default 0
        How far the draws' risk is from the mean network's, on source plus target. It is the price
        of measuring the divergence for the mean network alone.

    Returns
    -------
    float
        The bound. It is not clipped, and says nothing above 1.

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang, "PAC-Bayesian Domain Adaptation Bounds for Multiclass
    Learners", UAI 2022: Theorem 2, and with `flatness`, Theorem 6 or Corollary 1.

    Examples
    --------
    >>> round(adaptation_bound(0.05, divergence=0.2, adaptability=0.1, kl=10, m=1000), 4)
    0.4426
    """
    return flatness + adaptability + source_risk + divergence + complexity(kl, m, delta)


def certificate(
    empirical: float,
    draws: int,
    kl: float,
    m: int,
    delta: float = 0.05,
    draws_delta: float | None = None,
) -> float:
    """A guarantee on the population Gibbs risk, from the errors of posterior draws on a sample.

        klinv(klinv(min(1, s), ln(2 / delta) / k), (KL + ln(4 sqrt(m) / delta)) / m)

    It holds with probability 1 - delta, provided that the m target rows are i.i.d. and the prior
    did not depend on them.

    Parameters
    ----------
    empirical
        s: at least the mean error of the draws on the target sample.
    draws
        k: the number of independent posterior draws.
    kl
        Of the posterior from the prior, in nats.
    m
        The number of target rows.
    delta
        The chance of failure. Half goes to the draws, and half to the sample.
    draws_delta
        Replaces `delta` in the inner, Monte Carlo step. To choose among N posteriors of J priors,
        pass delta / J as `delta` and delta / N here.

    Returns
    -------
    float
        An upper bound, from `empirical` to 1.

    Examples
    --------
    >>> round(certificate(0.1, draws=1000, kl=5.0, m=2000), 2)
    0.17

    References
    ----------
    Maurer (2004), A Note on the PAC Bayesian Theorem.
    Langford and Caruana (2001), (Not) Bounding the True Error.
    """
    budget = math.log(2 / (delta if draws_delta is None else draws_delta)) / draws
    on_sample = inverse_binary_kl(min(1.0, empirical), budget)
    return inverse_binary_kl(on_sample, (kl + math.log(4 * math.sqrt(m) / delta)) / m)


def population_adaptability(
    source_error: float, source_rows: int, target_error: float, target_rows: int, delta: float
) -> float:
    """An upper bound on the least source risk plus target risk, from one model's hold-out errors.

    Each error gets Hoeffding's term, ``sqrt(ln(4 / delta) / (2 rows))``.

    Parameters
    ----------
    source_error, target_error : float
        The model's errors on rows that it did not train on.
    source_rows, target_rows : int
        The numbers of those rows.
    delta : float
        The chance that the bound may fail.

    Returns
    -------
    float
        The bound on the sample-independent adaptability.

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang, "PAC-Bayesian Domain Adaptation Bounds for Multiclass
    Learners", UAI 2022.

    Examples
    --------
    >>> round(population_adaptability(0.02, 1000, 0.05, 1000, delta=0.05), 4)
    0.1636
    """
    slack = hoeffding(source_rows, delta / 2) + hoeffding(target_rows, delta / 2)
    return source_error + target_error + slack


def uniform_complexity(vc_dimension: int, m: int, delta: float) -> float:
    """What the uniform-convergence bound adds for the step from samples to populations.

    For two classes, with ``c = ln(4 / delta)``, this is
    ``4 sqrt((4 v ln(2 m) + c) / m) + 2 sqrt((8 v ln(e m / v) + 2 c) / m)``. With fewer rows than
    the VC dimension, ``ln(e m / v)`` no longer bounds the growth function, and soon turns negative;
    there v = m is used in that term, which is valid.

    Parameters
    ----------
    vc_dimension : int
        Of the class of classifiers: v.
    m : int
        The number of rows in each sample.
    delta : float
        The chance that the bound may fail.

    Returns
    -------
    float
        The sum of the two terms.

    References
    ----------
    Ben-David et al., "A theory of learning from different domains", Machine Learning 2010, as
    Theorem 1 of Sicilia et al. 2022 states it.

    Examples
    --------
    >>> uniform_complexity(vc_dimension=4097, m=1000, delta=0.05) > 1
    True
    """
    confidence = -math.log(delta / 4)
    shattered = min(vc_dimension, m)
    growth = shattered * math.log(math.e * m / shattered)
    of_divergence = 4 * math.sqrt((4 * vc_dimension * math.log(2 * m) + confidence) / m)
    return of_divergence + 2 * math.sqrt((8 * growth + 2 * confidence) / m)


def germain_bound(source_risk: float, divergence: float, adaptability: float) -> float:
    """An earlier PAC-Bayes inequality, which bounds the target risk for two classes only.

    This is ``R_S + |d_S - d_T| / 2 + |e_S - e_T|``, on the samples.

    Parameters
    ----------
    source_risk : float
        The Gibbs risk on the source, R_S.
    divergence : float
        The gap between the domains in how often two draws disagree.
    adaptability : float
        The gap between the domains in how often two draws are both wrong.

    Returns
    -------
    float
        The bound on the Gibbs risk on the target sample.

    References
    ----------
    Germain, Habrard, Laviolette and Morvant, "PAC-Bayes and domain adaptation",
    Neurocomputing 2020.

    Examples
    --------
    >>> round(germain_bound(0.1, divergence=0.2, adaptability=0.05), 4)
    0.25
    """
    return source_risk + divergence / 2 + adaptability
