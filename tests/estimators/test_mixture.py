from itertools import combinations

import numpy as np
import pytest
from known_shifts import case, draw, outputs, true_error
from sklearn.metrics import roc_auc_score

from shiftbound.estimators.auto import auto
from shiftbound.estimators.evidence import Evidence, Shift, Source
from shiftbound.estimators.mixture import crowded_range, stray_parts

ROWS = 2400
WEEK = np.arange(ROWS) % 8


@pytest.fixture(scope="module")
def facing():
    """The evidence on some target rows. A rare windfall in the last column all but decides."""
    direction = np.array([1.0, 0.5, 0.5, 0.3, 0, 0.5])
    rows, labels = with_windfalls(ROWS, 0)
    source, on_source = Source(labels, 2, rows), outputs(rows, -1.4, direction)
    return lambda new: Evidence(Shift(source, new), on_source, outputs(new, -1.4, direction))


def with_windfalls(count, seed):
    rows, labels = draw(count, seed, prior=0.2)
    generator = np.random.default_rng(seed + 100)
    rows[:, 5] = labels * (generator.random(count) < 0.3) * generator.uniform(5, 30, count)
    return rows, labels


@pytest.mark.parametrize("weeks", [1, 4])
@pytest.mark.parametrize("added", [20, 100], ids=["within the source's range", "beyond it"])
def test_broken_weeks_count_in_the_whole_by_their_share(facing, weeks, added):
    rows, labels = with_windfalls(ROWS, 1)
    rows[weeks > WEEK, 5] += added
    evidence = facing(rows)
    found, truth = auto(evidence, 0.05, 0), true_error(evidence, labels)
    assert truth > evidence.source_error + 0.06
    assert found.error == pytest.approx(truth, abs=0.025)
    assert found.lower < truth < found.upper
    assert found.row_risk.mean() == pytest.approx(found.error, abs=1e-5)
    assert roc_auc_score(weeks > WEEK, found.row_risk) > 0.85
    assert "assessed apart" in found.assumptions


def test_two_faults_are_two_parts(facing):
    rows, _ = with_windfalls(ROWS, 1)
    rows[WEEK == 2, 0], rows[WEEK == 5, 1] = 0, -999
    *strays, rest = stray_parts(facing(rows))
    assert sorted(np.median(WEEK[part.rows]) for part in strays) == [2, 5]
    assert rest.share == pytest.approx(0.75, abs=0.005)
    assert not np.isin(WEEK[rest.rows], [2, 5]).any()


def test_rows_that_are_strange_in_no_single_column_are_a_part():
    generator = np.random.default_rng(0)
    mixing = generator.normal(size=(6, 60)).astype(np.float32)
    evidence, _ = case("none")
    source, target = (
        evidence.shift.source.features @ mixing,
        evidence.shift.target_features @ mixing,
    )
    target[::10] = generator.permuted(target[::10], axis=0)
    shift = Shift(Source(evidence.shift.source.labels, 2, source), target)
    stray, _ = stray_parts(Evidence(shift, evidence.on_source, evidence.on_target))
    assert len({*range(0, 1000, 10)} ^ {*stray.rows}) < 10


@pytest.mark.parametrize("made_common", ["windfalls", "a class", "nothing"])
def test_more_of_the_sources_own_rows_are_no_fault(facing, made_common):
    rows, labels = with_windfalls(20 * ROWS, 1)
    chosen = {"windfalls": rows[:, 5] > 15, "a class": labels == 1, "nothing": False}[made_common]
    kept = np.flatnonzero(chosen | (np.arange(len(rows)) % 15 == 0))[:ROWS]
    evidence = facing(rows[kept])
    assert not stray_parts(evidence)
    truth = true_error(evidence, labels[kept])
    assert auto(evidence, 0.05, 0).error == pytest.approx(truth, abs=0.025)


def test_the_crowded_range_is_the_best_of_all_ranges():
    generator = np.random.default_rng(0)
    source, target = generator.integers(30, size=(2, 900))
    target[:400] = generator.integers(11, 14, 400)
    target[:40] = 15

    def excess(ends):
        shares = [np.mean((ends[0] <= side) & (side <= ends[1])) for side in (source, target)]
        return shares[1] - 4 * shares[0]

    best = max([*combinations(range(30), 2), *zip(range(30), range(30), strict=True)], key=excess)
    assert crowded_range(source, target) == best
    assert crowded_range(source, source[::-1]) is None
