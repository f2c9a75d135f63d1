"""The claims of Sicilia et al. and their supplement."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd

from shiftbound.pipeline.analyses.divergences.tables import PUBLISHED
from shiftbound.pipeline.claims.statistics import correlation, difference, mean, trend
from shiftbound.pipeline.claims.verdicts import CORRELATION, ERROR, Claim, Measure, jackknife

_NAMES = {
    "independent": "the independent divergence",
    "dependent": "the dependent divergence",
    "black_box": "the black-box shift statistic",
    "germain": "Germain et al.'s divergence",
}
_PAPERS = f"family in {[*PUBLISHED['dependent']]}"
_RANKED = f"{_PAPERS} and critics in ('paper', 'none') and evaluation == 'in_sample'"
_FLATNESS = f"{_PAPERS} and theorem == 'thm6' and method == 'source_only'"
_DANN = "family == 'digits' and method == 'dann'"


def claims() -> Iterator[Claim]:
    yield from _rankings()
    spread = partial(jackknife, statistic=lambda rows: rows["flatness"].std())
    for name, value, measure in (("mean", 0.007, mean("flatness")), ("SD", 0.01, spread)):
        text = f"Figure 3: the {name} of the flatness"
        yield Claim(text, value, "equals", ERROR, "bounds", _FLATNESS, measure)
    yield from _adaptability()
    yield from _after_dann()


def _rankings() -> Iterator[Claim]:
    spearman = correlation("spearman", "divergence", "error_gap")
    for kind, published in PUBLISHED.items():
        for family, value in published.items():
            where = f"{_RANKED} and kind == '{kind}'"
            where += "" if family == "all" else f" and family == '{family}'"
            text = f"Table 1: Spearman of {_NAMES[kind]} with the error gap, {family}"
            yield Claim(text, value, "equals", CORRELATION, "divergences", where, spearman)
    for kind in ("independent", "dependent"):
        text = f"Table 1: {_NAMES[kind]} ranks the error gap (Spearman)"
        where = f"{_RANKED} and kind == '{kind}'"
        yield Claim(text, 0, "above", CORRELATION, "divergences", where, spearman)
    for baseline in ("independent", "black_box"):
        text = f"Table 1: the dependent divergence ranks better than {_NAMES[baseline]} (its lead)"
        yield Claim(text, 0, "above", CORRELATION, "divergences", _RANKED, _lead_over(baseline))


def _lead_over(baseline: str) -> Measure:
    def lead(rows: pd.DataFrame) -> float:
        ours, theirs = (rows[rows["kind"] == kind] for kind in ("dependent", baseline))
        if min(ours["divergence"].nunique(), theirs["divergence"].nunique()) < 2:
            return math.nan
        ranks = [part["divergence"].corr(part["error_gap"], "spearman") for part in (ours, theirs)]
        return float(ranks[0] - ranks[1])

    return partial(jackknife, statistic=lead)


def _adaptability() -> Iterator[Claim]:
    yield Claim(
        "Figure 4: the sample-dependent adaptability is mostly near 0 (the share under .1)",
        0.5,
        "above",
        CORRELATION,
        "adaptability",
        f"{_PAPERS} and kind == 'sample_dependent'",
        mean("adaptability < 0.1"),
    )
    yield Claim(
        "Figure 4: the sample-independent adaptability is larger (the difference)",
        0,
        "above",
        ERROR,
        "adaptability",
        _PAPERS,
        difference("adaptability", "kind", "sample_independent", "sample_dependent"),
    )


def _after_dann() -> Iterator[Claim]:
    at_one_prior = f"{_DANN} and prior_sd == 0.01 and divergence_kind == "
    yield Claim(
        "Figure 2: the restricted adaptability falls as the KL rises (Spearman)",
        0,
        "below",
        CORRELATION,
        "bounds",
        at_one_prior + "'restricted_dependent'",
        trend("kl", "adaptability"),
    )
    yield Claim(
        "Figure 2: DANN lowers the dependent divergence (the change)",
        0,
        "below",
        ERROR,
        "dann",
        _DANN,
        mean("divergence - divergence_before"),
    )
    yield Claim(
        "Figure 2: it does so less as the KL rises (Spearman of the divergence)",
        0,
        "above",
        CORRELATION,
        "bounds",
        at_one_prior + "'dependent'",
        trend("kl", "critic_divergence"),
    )
    yield Claim(
        "Figure 8: the flatness falls as the KL rises (Spearman)",
        0,
        "below",
        CORRELATION,
        "bounds",
        at_one_prior + "'dependent'",
        trend("kl", "flatness"),
    )
    yield Claim(
        "Figure 8: the flatness rises with the prior's SD (Spearman)",
        0,
        "above",
        CORRELATION,
        "bounds",
        f"{_DANN} and theorem == 'thm6' and damping in (0, 0.1)",
        trend("prior_sd", "flatness"),
    )
    yield Claim(
        "Figure 9: DANN often lowers the target error (the share of posteriors)",
        0.5,
        "above",
        CORRELATION,
        "dann",
        _DANN,
        mean("target_error < target_error_before"),
    )
