"""Bounds and certificates, term by term, from the predictions of posterior draws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shiftbound.bounds import theorems
from shiftbound.bounds.concentration import hoeffding

Theorem = Literal["thm2", "thm6", "cor1"]


@dataclass(frozen=True)
class Predictions:
    """The classes given to the rows of one sample."""

    labels: NDArray[Any]
    draws: NDArray[Any]
    """By each posterior draw, as (draws, rows)."""
    mean: NDArray[Any]
    """By the posterior's mean network."""
    minimiser: NDArray[Any]
    """By the adaptability minimiser."""

    def risk(self, predicted: NDArray[Any]) -> float:
        return float(np.mean(predicted != self.labels))

    @property
    def flatness(self) -> float:
        return abs(self.risk(self.draws) - self.risk(self.mean))


@dataclass(frozen=True)
class Sweep:
    """How many bounds must hold together, so that the best of them may be chosen."""

    priors: int = 1
    """The PAC-Bayes step holds for all the posteriors of one prior at once."""
    posteriors: int = 1
    """Each has its own draws, and so its own Monte Carlo step."""


@dataclass(frozen=True)
class LabelFreeTerms:
    """The terms of a bound that need no target labels. Risks are means over `draws` draws."""

    source_risk: float
    divergence: float
    """As it enters the bound: the largest gap attained, plus `hoeffding`."""
    critic_divergence: float
    """The gap that trained critics attained, which never depends on target labels."""
    hoeffding: float
    """What Eq. 16 pays for having critics for only `draws` draws. Otherwise 0."""
    kl: float
    m: int
    draws: int
    delta: float
    """This prior's share of the chance of failure; half of that for Eq. 16."""
    draws_delta: float
    """This posterior's share, for the Monte Carlo step."""
    complexity: float


@dataclass(frozen=True)
class Bound(LabelFreeTerms):
    """A theorem with all its terms, beside the Gibbs risk on the target sample."""

    adaptability: float
    flatness: float
    bound: float
    """The sum of the five terms. It is never below `target_risk`."""
    certified_divergence: float
    """`divergence` without `hoeffding`. With it the triangle inequality holds on the samples."""
    certificate: float
    """A guarantee on the population risk, from the theorem's terms."""
    direct_certificate: float
    """The same guarantee from the target risk itself, which is never looser."""
    target_risk: float


def assemble(
    theorem: Theorem,
    source: Predictions,
    target: Predictions,
    divergence: float | Sequence[float],
    kl: float,
    delta: float = 0.05,
    *,
    sweep: Sweep = Sweep(),
    repeated: NDArray[np.bool_] | None = None,
) -> Bound:
    """Fill in a theorem of Sicilia et al. so that it cannot fall below the risk.

    The theorems need a supremum over pairs of networks, which critics reach only from below. But
    the proofs use one pair alone: the model h and the adaptability minimiser g. On the samples,

        R_T(h) <= R_S(h) + |d_T(h, g) - d_S(h, g)| + R_S(g) + R_T(g),

    where d is how often two networks disagree. So the divergence is taken as the larger of the
    critics' gap and that pair's.

    Parameters
    ----------
    theorem
        "thm2" takes each posterior draw as h. "thm6" and "cor1" take the mean network, and pay
        the flatness.
    source, target
        The predictions on each sample.
    divergence
        The critics' gap. One gap for each of the first draws gives Eq. 16.
    kl
        Of the posterior from the prior, in nats.
    delta
        The chance that any bound of the `sweep` fails.
    sweep
        How many priors and posteriors share `delta`.
    repeated
        Target rows that may be copies. The certificates count them as mistakes; see
        `shiftbound.bounds.repeats`.

    Returns
    -------
    Bound
        Every term, the bound and its certificates.

    Examples
    --------
    A critic that found nothing does not pull the bound under the risk:

    >>> labels, wrong = np.zeros(100), np.arange(100) < 40
    >>> source = Predictions(labels, labels[None], labels, labels)
    >>> target = Predictions(labels, wrong[None], wrong, labels)
    >>> row = assemble("thm6", source, target, divergence=0.0, kl=0.0)
    >>> row.target_risk, row.divergence, round(row.bound, 2)
    (0.4, 0.4, 0.57)

    References
    ----------
    Sicilia, Atwell, Alikhani and Hwang (2022), Theorems 2 and 6, Corollary 1 and Eq. 16.
    """
    m = len(target.labels)
    terms = label_free_terms(source.draws != source.labels, divergence, kl, m, delta, sweep)
    source, target = (replace(side, draws=side.draws[: terms.draws]) for side in (source, target))
    if theorem != "thm2":
        flatness, gaps = source.flatness + target.flatness, minimiser_gap(source, target, False)
    elif np.ndim(divergence):
        flatness, gaps = 0.0, minimiser_gap(source, target, per_draw=True)
    else:  # the model-independent divergence is one supremum, over every pair of the class
        flatness, gaps = 0.0, np.asarray(largest_minimiser_gap(source, target))
    attained = float(np.maximum(divergence, gaps).mean())
    adaptability = source.risk(source.minimiser) + target.risk(target.minimiser)
    empirical = flatness + adaptability + terms.source_risk + attained
    target_risk = target.risk(target.draws)
    added = 0.0 if repeated is None else float(np.mean((target.draws == target.labels) & repeated))

    def certify(risk: float) -> float:
        return theorems.certificate(
            risk + added, terms.draws, kl, m, terms.delta, terms.draws_delta
        )

    return Bound(
        **vars(replace(terms, divergence=attained + terms.hoeffding)),
        adaptability=adaptability,
        flatness=flatness,
        bound=empirical + terms.hoeffding + terms.complexity,
        certified_divergence=attained,
        certificate=certify(empirical),
        direct_certificate=certify(target_risk),
        target_risk=target_risk,
    )


def label_free_terms(
    wrong_on_source: NDArray[Any],
    divergence: float | Sequence[float],
    kl: float,
    m: int,
    delta: float,
    sweep: Sweep = Sweep(),
) -> LabelFreeTerms:
    """The terms that need no target labels, from each draw's mistakes on the source.

    The other arguments are those of `assemble`; `m` is the number of target rows.
    """
    gaps = np.asarray(divergence, float)
    ways_to_fail = 2 if gaps.ndim else 1  # Eq. 16 adds Hoeffding's inequality to the theorem
    prior_delta, draws_delta = (
        delta / (ways_to_fail * n) for n in (sweep.priors, sweep.posteriors)
    )
    draws = len(gaps) if gaps.ndim else len(wrong_on_source)
    slack = hoeffding(draws, draws_delta) if gaps.ndim else 0.0
    return LabelFreeTerms(
        source_risk=float(wrong_on_source[:draws].mean()),
        divergence=float(gaps.mean()) + slack,
        critic_divergence=float(gaps.mean()),
        hoeffding=slack,
        kl=kl,
        m=m,
        draws=draws,
        delta=prior_delta,
        draws_delta=draws_delta,
        complexity=theorems.complexity(kl, m, prior_delta),
    )


def minimiser_gap(source: Predictions, target: Predictions, per_draw: bool) -> NDArray[np.float64]:
    """The gap attained with the adaptability minimiser as critic, of each draw or of the mean."""
    on_source, on_target = (
        np.mean((side.draws if per_draw else side.mean) != side.minimiser, axis=-1)
        for side in (source, target)
    )
    return np.asarray(np.abs(on_target - on_source))


def largest_minimiser_gap(source: Predictions, target: Predictions) -> float:
    """The largest gap between the adaptability minimiser and any draw, or the mean network."""
    return max(float(minimiser_gap(source, target, each).max()) for each in (True, False))
