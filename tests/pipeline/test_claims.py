import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.claims import chuang, sicilia
from shiftbound.pipeline.claims.ledger import ledger
from shiftbound.pipeline.claims.statistics import mean
from shiftbound.pipeline.claims.verdicts import CORRELATION, ERROR, Claim, Interval, verdict


@pytest.mark.parametrize(
    ("published", "relation", "scale", "interval", "expected"),
    [
        (0.58, "equals", CORRELATION, (0.4, 0.55), "reproduced"),
        (0.58, "equals", CORRELATION, (0.3, 0.5), "differs"),
        (0.58, "equals", CORRELATION, (0.3, 0.65), "inconclusive"),
        (0.034, "equals", ERROR, (0.04, 0.08), "reproduced"),
        (0.034, "equals", ERROR, (0.05, 0.09), "differs"),
        (0.034, "equals", ERROR, (0.2, 0.26), "inconclusive"),
        (0.034, "equals", ERROR, (math.nan, math.nan), "inconclusive"),
        (0, "above", ERROR, (0.1, 0.5), "reproduced"),
        (0, "above", ERROR, (-0.5, -0.1), "differs"),
        (0, "above", ERROR, (-0.01, 0.02), "differs"),
        (0, "above", ERROR, (-0.01, 0.2), "inconclusive"),
        (0, "above", ERROR, (math.nan, math.nan), "inconclusive"),
        (0.02, "below", ERROR, (-0.3, 0.01), "reproduced"),
        (0.02, "below", ERROR, (0.03, 0.3), "differs"),
    ],
)
def test_the_rule(published, relation, scale, interval, expected):
    claim = Claim("", published, relation, scale, "", "", mean("x"))
    assert verdict(claim, Interval(0.1, *interval)) == expected


@pytest.mark.parametrize("unit", ["target", "seed"])
def test_a_mean_gets_students_interval_over_pairs_or_seeds(unit):
    values = np.array([0.1, 0.4, 0.2, 0.35, 0.3])
    rows = pd.DataFrame(dict.fromkeys(RUN, "x") | {unit: range(5), "error": values})
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean("error")(pd.concat([rows, rows])) == pytest.approx((values.mean(), *expected))


def test_each_claim_has_its_own_words():
    texts = [claim.text for paper in (sicilia, chuang) for claim in paper.claims()]
    assert len(set(texts)) == len(texts)


@pytest.mark.parametrize(
    ("errors", "expected"), [([0.3, 0.1, 0.4], "reproduced"), ([0.1, 0.2, 0.3], "differs")]
)
def test_a_u_curve_is_told_from_a_slope_and_carries_the_datas_note(errors, expected):
    rows = pd.DataFrame(
        dict.fromkeys(RUN, "x")
        | {"family": "amazon", "sweep": "division", "target": target, "value": value}
        | {"target_error": error + 0.01 * value * target}
        for target in range(3)
        for value, error in enumerate(errors)
    )
    data = pd.DataFrame({"dataset": ["x", "other"], "note": ["half the rows", "unused"]})
    table = ledger({"complexity": rows, "data": data})
    (found,) = table.tidy.query("verdict != 'not run'").itertuples()
    assert "U-curve in the division, Amazon" in found.claim
    assert table.shown.claim.tolist() == [found.claim]
    assert (found.verdict, found.note) == (expected, "half the rows")
    others = ledger({"complexity": rows.assign(family="mine"), "data": data})
    assert set(others.tidy.verdict) == {"not run"}
