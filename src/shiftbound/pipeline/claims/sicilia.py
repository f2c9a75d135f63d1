"""The claims of Sicilia et al. and their supplement."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from shiftbound.pipeline.analyses.bounds.tables import PUBLISHED_FLATNESS
from shiftbound.pipeline.analyses.common.columns import CASE
from shiftbound.pipeline.analyses.divergences.tables import PUBLISHED
from shiftbound.pipeline.claims.intervals import Interval, jackknife
from shiftbound.pipeline.claims.statistics import (
    across_pairs,
    correlation,
    difference,
    mean,
    share,
    trend,
)
from shiftbound.pipeline.claims.verdicts import CORRELATION, ERROR, Claim, Measure, direction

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
_LEAST_LEAD = 0.02
"""Half of the paper's own lead of the dependent divergence over the independent one."""
_SPEARMAN = correlation("spearman", "divergence", "error_gap")


def claims() -> Iterator[Claim]:
    yield from _rankings()
    spread = partial(jackknife, statistic=lambda rows: rows["flatness"].std())
    for name, value, decimals, measure in (
        ("mean", PUBLISHED_FLATNESS[0], 3, mean("flatness")),
        ("SD", PUBLISHED_FLATNESS[1], 2, spread),
    ):
        text = f"Figure 3: the {name} of the flatness"
        yield Claim(text, value, "equals", ERROR, "bounds", _FLATNESS, measure, decimals=decimals)
    yield from _adaptability()
    yield from _after_dann()


def _rankings() -> Iterator[Claim]:
    pearson = correlation("pearson", "divergence", "error_gap")
    for kind, published in PUBLISHED.items():
        experiments = {"we follow the text's Spearman, not the released code's Pearson": pearson}
        if kind == "germain":
            experiments["our linear Gibbs models are stochastic"] = (
                _with_deterministic_linear_models
            )
        for family, value in published.items():
            where = f"{_RANKED} and kind == '{kind}'"
            where += "" if family == "all" else f" and family == '{family}'"
            yield Claim(
                f"Table 1: Spearman of {_NAMES[kind]} with the error gap, {family}",
                value,
                "equals",
                CORRELATION,
                "divergences",
                where,
                _SPEARMAN,
                decimals=2,
                experiments=experiments,
            )
    for kind in ("independent", "dependent"):
        text = f"Table 1: {_NAMES[kind]} ranks the error gap (Spearman)"
        where = f"{_RANKED} and kind == '{kind}'"
        yield direction(text, "above", CORRELATION, "divergences", where, _SPEARMAN)
    for baseline in ("independent", "black_box"):
        text = f"Table 1: the dependent divergence ranks better than {_NAMES[baseline]} (its lead)"
        lead = _lead_over(baseline)
        yield Claim(text, _LEAST_LEAD, "above", CORRELATION, "divergences", _RANKED, lead)


def _with_deterministic_linear_models(rows: pd.DataFrame) -> Interval:
    """As in the released code. Two draws of such a model never disagree."""
    return _SPEARMAN(rows.assign(divergence=rows["divergence"].mask(rows["model"] == "linear", 0)))


def _lead_over(baseline: str) -> Measure:
    def lead(rows: pd.DataFrame) -> float:
        ours, theirs = (
            across_pairs(rows, "spearman", column, "error_gap")
            for column in ("divergence", "divergence_baseline")
        )
        return ours - theirs

    return lambda rows: jackknife(_beside(baseline, rows), lead)


def _beside(baseline: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The dependent divergence and the baseline's statistic, for each model that has both."""
    ours, theirs = (rows[rows["kind"] == kind] for kind in ("dependent", baseline))
    both = ours.merge(theirs, on=CASE, suffixes=("", "_baseline"))
    # Two datasets share their models, unlike two encodings, only if they agree on every error.
    agree = both["error_gap"] == both["error_gap_baseline"]
    return both[agree.groupby([both["dataset"], both["dataset_baseline"]]).transform("all")]


def _adaptability() -> Iterator[Claim]:
    yield Claim(
        "Figure 4: the sample-dependent adaptability is mostly near 0 (the share under .1)",
        0.5,
        "above",
        CORRELATION,
        "adaptability",
        f"{_PAPERS} and kind == 'sample_dependent'",
        share("adaptability < 0.1"),
    )
    yield direction(
        "Figure 4: the sample-independent adaptability is larger (the difference)",
        "above",
        ERROR,
        "adaptability",
        _PAPERS,
        difference("adaptability", "kind", "sample_independent", "sample_dependent"),
    )


def _after_dann() -> Iterator[Claim]:
    at_one_prior = f"{_DANN} and prior_sd == 0.01 and divergence_kind == "
    yield direction(
        "Figure 2: the restricted adaptability falls as the KL rises (Spearman)",
        "below",
        CORRELATION,
        "bounds",
        at_one_prior + "'restricted_dependent'",
        trend("kl", "adaptability"),
    )
    yield direction(
        "Figure 2: DANN lowers the dependent divergence (the change)",
        "below",
        ERROR,
        "dann",
        _DANN,
        mean("divergence - divergence_before"),
    )
    yield direction(
        "Figure 2: it does so less as the KL rises (Spearman of the divergence)",
        "above",
        CORRELATION,
        "bounds",
        at_one_prior + "'dependent'",
        trend("kl", "critic_divergence"),
    )
    yield direction(
        "Figure 8: the flatness falls as the KL rises (Spearman)",
        "below",
        CORRELATION,
        "bounds",
        at_one_prior + "'dependent'",
        trend("kl", "flatness"),
    )
    yield direction(
        "Figure 8: the flatness rises with the prior's SD (Spearman)",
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
        share(f"target_error < target_error_before - {ERROR.least_effect}"),
        f"a fall counts from {ERROR.least_effect}",
    )
