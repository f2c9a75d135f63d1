import doctest
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftbound.bounds import betting
from shiftbound.bounds.betting import Loss, confidence_sequence
from shiftbound.evaluation.audit.sampling import describe_draws, draw_order


def f1_loss(groups):
    sizes = np.bincount(groups, minlength=2)
    return Loss(sizes, np.array([1, 1]), np.array([1, -1]), 2 * sizes[1])


def population(seed, rows):
    generator = np.random.default_rng(seed)
    groups = np.r_[0, 1, generator.integers(2, size=rows - 2)]
    wrong = np.r_[1, 0, generator.random(rows - 2) < 0.4].astype(float)
    risk, scores = generator.uniform(0.05, 0.95, (2, rows))
    return groups, wrong, risk, scores, np.bincount(groups, wrong)


def draws_of(order, groups, risk, scores, boldness):
    expected = np.bincount(groups, risk)
    return describe_draws(
        np.array(order), scores, risk, groups, expected, np.full(len(order), boldness)
    )


def test_docstring_examples():
    outcome = doctest.testmod(betting)
    assert outcome.attempted > 0 == outcome.failed


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("boldness", [0.05, 50])
@pytest.mark.parametrize("seed", range(3))
def test_each_bet_against_the_truth_is_exactly_fair(seed, boldness, sign):
    groups, wrong, risk, scores, mistakes = population(seed, 12)
    loss, past = f1_loss(groups), [7, 0, 4]
    found = np.bincount(groups[past], wrong[past], 2)[None]
    levels = loss.of(mistakes) + np.array([0, -0.05 * sign, 0.05 * sign])
    mean = 0
    for row in {*range(12)} - {*past}:
        draw = draws_of([*past, row], groups, risk, scores, boldness)[3:]
        gains = betting._log_gains(draw, wrong[[row]], found, loss, levels, sign)
        mean += draw.probability[0] * np.exp(gains[0])
    assert mean[0] == pytest.approx(1, abs=1e-12)
    assert mean[1] < 1 < mean[2]


def test_the_chance_of_ever_missing_is_at_most_delta_over_all_orders():
    groups, wrong, risk, scores, mistakes = population(5, 7)
    loss, delta, total, missed = f1_loss(groups), 0.6, 0, 0
    for order in permutations(range(7), 4):
        draws = draws_of(order, groups, risk, scores, boldness=2)
        lower, upper = confidence_sequence(draws, wrong[[*order]], loss, delta)
        total += draws.probability.prod()
        missed += draws.probability.prod() * (not lower[-1] <= loss.of(mistakes) <= upper[-1])
    assert total == pytest.approx(1)
    assert 0.05 < missed <= delta


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.5, 20]), st.sampled_from([0.02, 0.3]))
def test_hiding_any_outcomes_only_widens_the_bounds(seed, boldness, share):
    groups, wrong, risk, scores, _ = population(seed, 150)
    generator = np.random.default_rng(seed)
    order = draw_order(scores, 120, generator)
    draws, loss = draws_of(order, groups, risk, scores, boldness), f1_loss(groups)
    hidden = np.where(generator.random(120) < share, np.nan, wrong[order])
    lower, upper = confidence_sequence(draws, wrong[order], loss, 0.2)
    wider_lower, wider_upper = confidence_sequence(draws, hidden, loss, 0.2)
    assert (wider_lower <= lower).all() and (upper <= wider_upper).all()
    assert (np.diff(lower) >= 0).all() and (np.diff(upper) <= 0).all()


def test_rows_come_with_the_recorded_probabilities():
    scores, generator, runs = np.array([1.0, 2, 4, 8]), np.random.default_rng(0), 20_000
    orders = np.array([draw_order(scores, 2, generator) for _ in range(runs)])
    for order in permutations(range(4), 2):
        chance = draws_of(order, np.zeros(4, int), scores / 9, scores, 1).probability.prod()
        assert (orders == order).all(1).mean() == pytest.approx(
            chance, abs=4 * (chance / runs) ** 0.5
        )
