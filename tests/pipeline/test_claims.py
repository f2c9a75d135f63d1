import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import tiny

from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.claims.intervals import Interval
from shiftbound.pipeline.claims.ledger import all_claims, findings, ledger
from shiftbound.pipeline.claims.statistics import correlation, mean, share
from shiftbound.pipeline.claims.verdicts import CORRELATION, ERROR, Claim, direction, verdict
from shiftbound.pipeline.planning.families import family_of
from shiftbound.settings.validation import parse_config

DATA = pd.DataFrame({"dataset": ["x", "other"], "note": ["half the rows", "unused"]})


def runs(rows):
    return pd.DataFrame([dict.fromkeys(RUN, "x") | row for row in rows])


def judged(words, **tables):
    table = ledger(tables | {"data": DATA}).tidy
    (found,) = table[table.claim.str.contains(words, regex=False)].itertuples()
    return found


@pytest.mark.parametrize(
    ("published", "relation", "scale", "interval", "expected"),
    [
        (0.58, "equals", CORRELATION, (0.4, 0.6), "reproduced"),
        (0.58, "equals", CORRELATION, (0.17, 0.52), "differs"),  # however wide
        (0.58, "equals", CORRELATION, (0.6, 1.0), "differs"),
        (0.58, "equals", CORRELATION, (0.3, 0.65), "inconclusive"),
        (0.034, "equals", ERROR, (0.039, 0.077), "differs"),
        (0.034, "equals", ERROR, (0.0344, 0.05), "reproduced"),  # it rounds to .034
        (0.034, "equals", ERROR, (0.0346, 0.05), "differs"),
        (0.034, "equals", ERROR, (math.nan, math.nan), "inconclusive"),
        (0.5, "above", ERROR, (0.6, 0.9), "reproduced"),
        (0.5, "above", ERROR, (0.1, 0.4), "differs"),
        (0.5, "above", ERROR, (0.49, 0.51), "inconclusive"),  # however narrow
        (0.5, "above", ERROR, (math.nan, math.nan), "inconclusive"),
        (0.02, "below", ERROR, (-0.3, 0.01), "reproduced"),
        (0.02, "below", ERROR, (0.005, 0.026), "inconclusive"),
        (0.02, "below", ERROR, (0.03, 0.3), "differs"),
    ],
)
def test_the_rule(published, relation, scale, interval, expected):
    claim = Claim("", published, relation, scale, "", "", mean("x"))
    assert verdict(claim, Interval(0.1, *interval)) == expected


@pytest.mark.parametrize(
    ("interval", "expected"),
    [
        ((-0.06, -0.02), "reproduced"),
        ((-0.06, -4e-5), "inconclusive"),
        ((-0.004, -0.002), "differs"),
    ],
)
def test_a_sign_alone_is_no_finding(interval, expected):
    claim = direction("", "below", ERROR, "", "", mean("x"))
    assert verdict(claim, Interval(0, *interval)) == expected


def test_each_claim_has_its_own_words_and_each_direction_a_least_effect():
    claims = [claim for _, claim in all_claims()]
    assert len({claim.text for claim in claims}) == len(claims) == 94
    assert all(claim.published != 0 for claim in claims)


@pytest.mark.parametrize("kind", ["seed", "split_seed"])
def test_a_mean_gets_students_interval_over_seeds_however_much_the_pairs_differ(kind):
    values = np.array([0.1, 0.4, 0.2, 0.35, 0.3])
    rows = runs(
        {kind: seed, "target": offset, "error": value + offset}
        for seed, value in enumerate(values)
        for offset in (-5, 0, 5)
    )
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean("error")(rows) == pytest.approx((values.mean(), *expected))


def test_the_variances_of_seeds_and_splits_add_as_in_welchs_interval():
    of_seed, of_split = np.array([0.0, 0.1, 0.5]), np.array([0.0, 0.2, 0.3, 0.9])
    rows = runs(
        {"seed": seed, "split_seed": split, "error": first - second}
        for seed, first in enumerate(of_seed)
        for split, second in enumerate(of_split)
    )
    expected = stats.ttest_ind(of_seed, of_split, equal_var=False).confidence_interval()
    assert mean("error")(rows)[1:] == pytest.approx(expected)


def test_the_interval_of_a_correlation_covers_that_of_endless_seeds():
    generator, truth = np.random.default_rng(0), np.linspace(0, 1, 12)
    rows = runs({"target": pair, "seed": seed} for seed in range(5) for pair in range(12))
    rows["a"], limit = np.tile(truth, 5), truth.std() / math.hypot(truth.std(), 0.3)
    measure = correlation("pearson", "a", "b")
    found = [measure(rows.assign(b=rows.a + generator.normal(0, 0.3, 60))) for _ in range(40)]
    assert np.mean([each.low < limit < each.high for each in found]) >= 0.85
    assert np.median([each.high - each.low for each in found]) < 0.3


def test_a_dataset_with_one_seed_leaves_no_interval():
    rows = runs({"target": pair, "seed": 0, "error": pair} for pair in range(20))
    several = runs({"dataset": "other", "seed": seed, "error": seed} for seed in range(5))
    for table in (rows, pd.concat([rows, several], ignore_index=True)):
        measured, *ends = mean("error")(table)
        assert measured == table.error.mean() and np.isnan(ends).all()


def sweep(errors, seeds=3):
    return runs(
        {"family": "amazon", "sweep": "division", "seed": seed, "value": value}
        | {"target_error": error + 0.01 * value * seed}
        for seed in range(seeds)
        for value, error in enumerate(errors)
    )


@pytest.mark.parametrize(
    ("errors", "expected", "cause"),
    [([0.3, 0.1, 0.4], "reproduced", ""), ([0.1, 0.2, 0.3], "differs", "unknown")],
)
def test_a_u_curve_is_told_from_a_slope_and_carries_the_datas_note(errors, expected, cause):
    table = ledger({"complexity": sweep(errors), "data": DATA})
    (found,) = table.tidy.query("verdict != 'not run'").itertuples()
    assert "U-curve in the division, Amazon" in found.claim
    assert table.shown.claim.tolist() == [found.claim]
    assert (found.verdict, found.cause, found.note) == (expected, cause, "half the rows")
    others = ledger({"complexity": sweep(errors).assign(family="mine"), "data": DATA})
    assert set(others.tidy.verdict) == {"not run"}


def test_one_seed_gives_a_measure_and_no_verdict():
    table = ledger({"complexity": sweep([0.3, 0.1, 0.4], seeds=1), "data": DATA}).tidy
    (found,) = table.query("verdict != 'not run'").itertuples()
    assert (found.measured, found.verdict) == (pytest.approx(0.2), "inconclusive")
    assert found.note.startswith("no interval")
    assert "a verdict takes several seeds" in next(findings(table))


def test_numbers_are_counted_apart_from_directions():
    table = pd.DataFrame(
        {"kind": ["number", "number", "direction"], "low": 0.0}
        | {"verdict": ["differs", "reproduced", "reproduced"]}
    )
    assert list(findings(table)) == [
        "Published numbers of the two papers: 1 reproduced, 1 differ.",
        "Findings in words of the two papers: 1 reproduced.",
    ]


@pytest.mark.parametrize(("aligned", "expected"), [(2, "reproduced"), (0, "inconclusive")])
def test_runs_where_no_check_model_aligned_are_counted_and_left_out(aligned, expected):
    rows = runs(
        {"family": "office31", "candidate": "dann", "method": "proxy_risk", "target_error": 0.2}
        | {"target": pair, "seed": seed, "estimate": 0.22 + seed / 1000, "note": ""}
        | ({} if pair < aligned else {"estimate": math.nan, "note": NOT_ALIGNED})
        for pair in range(3)
        for seed in range(3)
    )
    found = judged("the error of proxy risk, office31, dann", proxy_risk=rows)
    assert found.verdict == expected
    assert f"{9 - 3 * aligned} of 9 rows are left out: {NOT_ALIGNED}" in found.note


@pytest.mark.parametrize(
    ("unscaled", "pairs", "cause"),
    [
        (0.007, 2, "we scale the inputs: without that it is 0.007"),
        (0.1, 2, "unknown"),
        (0.007, 1, "unknown"),
    ],
)
def test_scaling_is_the_cause_only_if_the_same_pairs_reproduce_without_it(unscaled, pairs, cause):
    rows = runs(
        {"dataset": family, "family": family, "target": pair, "seed": seed}
        | {"flatness": flatness + seed / 10_000, "theorem": "thm6", "method": "source_only"}
        | {"prior_sd": 0.01, "damping": 1, "divergence_kind": "dependent"}
        for family, flatness, count in (("amazon", 0.05, 2), ("amazon, unscaled", unscaled, pairs))
        for pair in range(count)
        for seed in range(3)
    )
    found = judged("the mean of the flatness", bounds=rows)
    assert (found.measured, found.verdict) == (pytest.approx(0.0501), "differs")
    assert found.cause.startswith(cause)


def test_scaling_is_no_cause_where_its_halves_reproduce_when_scaled_too():
    rows = runs(
        {"dataset": family, "family": family, "source_half": half, "seed": seed}
        | {"flatness": flatness + seed / 10_000, "theorem": "thm6", "method": "source_only"}
        | {"prior_sd": 0.01, "damping": 1, "divergence_kind": "dependent"}
        for family, half, flatness in (
            ("amazon", 0, 0.007),
            ("amazon", 1, 0.1),
            ("amazon, unscaled", 0, 0.007),
        )
        for seed in range(3)
    )
    found = judged("the mean of the flatness", bounds=rows)
    assert (found.verdict, found.cause) == ("differs", "unknown")


def test_a_lead_is_taken_on_the_models_that_have_both_statistics():
    gaps = np.linspace(0.1, 0.5, 5)
    rows = runs(
        {"dataset": dataset, "family": "discourse", "target": pair, "seed": seed, "kind": kind}
        | {"critics": "paper", "evaluation": "in_sample"}
        | {"divergence": sign * gap, "error_gap": gap}
        for dataset, kind, own_gaps, sign in (
            ("mean", "dependent", gaps, 1),
            ("mean_terms", "black_box", gaps, -1),
            ("pooled", "dependent", gaps[::-1], -1),  # its middle error is the same by chance
        )
        for pair, gap in enumerate(own_gaps)
        for seed in range(3)
    )
    found = judged("ranks better than the black-box", divergences=rows)
    assert found.measured == pytest.approx(1 - -1)


def test_unscaled_inputs_are_a_family_apart_only_beside_scaled_ones(tmp_path):
    raw = {"benchmark": "amazon", "scale": False}
    for others, expected in (({}, "amazon"), ({"amazon": {}}, "amazon, unscaled")):
        study = parse_config(tiny(tmp_path, datasets={"raw": raw} | others))
        assert family_of(study.datasets["raw"], study) == expected


def test_the_interval_of_a_share_holds_only_shares():
    rows = pd.DataFrame({"seed": [0, 1, 2], "error": [0.1, 0.2, 0.3]})
    assert share("error < 0.25")(rows) == pytest.approx((2 / 3, 0, 1))
