import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from shiftbound.bounds import theorems
from shiftbound.bounds.assembly import Predictions, Sweep, assemble, minimiser_gap
from shiftbound.bounds.concentration import binary_kl, hoeffding, inverse_binary_kl
from shiftbound.bounds.repeats import repeated_rows
from shiftbound.measures.germain import expected_disagreement, expected_joint_error


def random_sides(seed, classes=3, draws=7):
    generator = np.random.default_rng(seed)

    def side():
        labels = generator.integers(classes, size=generator.integers(8, 30))

        def guesses(*count):
            noise = generator.integers(classes, size=(*count, len(labels)))
            return np.where(generator.random(noise.shape) < generator.random() ** 2, noise, labels)

        return Predictions(labels, guesses(draws), guesses(), guesses())

    return side(), side()


@pytest.mark.parametrize(
    ("risk", "expected"), [(0, 0.0108), (0.02, 0.0479), (0.1, 0.1498), (0.4, 0.4732)]
)
def test_inverse_kl_has_the_known_values(risk, expected):
    assert inverse_binary_kl(risk, (100 + math.log(4000)) / 10000) == pytest.approx(
        expected, abs=5e-5
    )


@given(st.floats(0, 0.9), st.floats(1e-6, 0.5))
def test_inverse_kl_spends_its_budget_and_obeys_pinsker(risk, budget):
    upper = inverse_binary_kl(risk, budget)
    assert stats.entropy([risk, 1 - risk], [upper, 1 - upper]) == pytest.approx(budget, rel=1e-6)
    assert risk <= upper <= risk + math.sqrt(budget / 2) + 1e-12


def test_inverse_kl_at_the_edges():
    assert inverse_binary_kl(0, 0.3) == pytest.approx(1 - math.exp(-0.3))
    assert inverse_binary_kl(1, 0.3) == inverse_binary_kl(0.5, 1e6) == 1
    assert binary_kl(0.5, 0) == math.inf


def test_the_theorems_as_printed():
    root = math.sqrt((7 + math.log(math.sqrt(4 * 400)) - math.log(0.1)) / 800)
    assert theorems.adaptation_bound(0.1, 0.2, 0.3, 7, 400, 0.1, 0.04) == pytest.approx(0.64 + root)
    v, m, confidence = 11, 5000, math.log(0.05 / 4)
    printed = 4 * math.sqrt((4 * v * math.log(2 * m) - confidence) / m)
    printed += 2 * math.sqrt((8 * v * math.log(math.e * m / v) - 2 * confidence) / m)
    assert theorems.uniform_complexity(v, m, 0.05) == pytest.approx(printed)
    assert 1 < theorems.uniform_complexity(4097, 1000, 0.05) < math.inf
    slack = math.sqrt(math.log(80) / 200) + math.sqrt(math.log(80) / 100)
    assert theorems.population_adaptability(0.1, 100, 0.2, 50, 0.05) == pytest.approx(0.3 + slack)
    assert 2 * hoeffding(100, 0.05) == pytest.approx(0.272, abs=5e-4)


def test_the_certificate_of_a_perfect_predictor_has_a_closed_form():
    on_sample = 1 - (0.05 / 2) ** (1 / 1000)
    expected = inverse_binary_kl(on_sample, (3 + math.log(4 * 20 / 0.05)) / 400)
    assert theorems.certificate(0, 1000, 3, 400) == pytest.approx(expected)


@given(st.integers(0, 10**6))
def test_the_triangle_inequality_holds_for_each_draw(seed):
    source, target = random_sides(seed)
    joint = source.risk(source.minimiser) + target.risk(target.minimiser)
    for draw, gap in enumerate(minimiser_gap(source, target, per_draw=True)):
        assert (
            target.risk(target.draws[draw]) <= source.risk(source.draws[draw]) + gap + joint + 1e-12
        )


@given(st.integers(0, 10**6), st.sampled_from(["thm2", "thm6", "cor1"]))
def test_a_useless_critic_cannot_break_the_certificate(seed, theorem):
    row = assemble(theorem, *random_sides(seed), divergence=0.0, kl=1.0)
    empirical = row.source_risk + row.adaptability + row.flatness + row.certified_divergence
    assert empirical >= row.target_risk - 1e-12
    assert row.target_risk <= row.direct_certificate <= row.certificate + 1e-9


@given(
    st.integers(0, 10**6),
    st.sampled_from([("thm2", 0.0), ("thm2", [0.0, 0.0]), ("thm6", 0.0), ("cor1", 0.0)]),
)
def test_no_bound_is_below_the_risk_even_with_dead_critics(seed, variant):
    row = assemble(variant[0], *random_sides(seed), divergence=variant[1], kl=0.0)
    terms = row.source_risk + row.adaptability + row.flatness + row.divergence
    assert row.bound == pytest.approx(terms + row.complexity)
    assert terms - row.hoeffding >= row.target_risk - 1e-12
    assert row.critic_divergence == 0


@given(st.integers(0, 10**6))
def test_the_minimiser_raises_the_independent_divergence_most(seed):
    independent, *dependent = (
        assemble(theorem, *random_sides(seed), gap, kl=0.0).certified_divergence
        for theorem, gap in (("thm2", 0.0), ("thm2", [0.0] * 7), ("thm6", 0.0))
    )
    assert independent >= max(dependent) - 1e-12


def test_a_sweep_shares_delta_among_its_priors_and_among_its_posteriors():
    row = assemble("thm6", *random_sides(1, draws=50), 0.0, 1.0, 0.06, sweep=Sweep(2, 6))
    on_sample = inverse_binary_kl(row.target_risk, math.log(2 * 6 / 0.06) / 50)
    budget = (1 + math.log(4 * math.sqrt(row.m) * 2 / 0.06)) / row.m
    assert row.direct_certificate == pytest.approx(inverse_binary_kl(on_sample, budget))
    assert row.direct_certificate < 1


def test_repeated_rows_against_every_pair():
    source, target = np.random.default_rng(0).integers(-1, 2, (2, 12, 3)) * 1.0
    expected = [
        any((row == other).all() for other in [*source, *target[:index]])
        for index, row in enumerate(target)
    ]
    assert 0 < sum(expected) < 12
    assert repeated_rows(source, np.where(target == 0, -0.0, target)).tolist() == expected


def test_copied_rows_cannot_buy_a_certificate():
    """A coin that was lucky on 5 rows, each copied 100 times. Its population risk is .5."""
    inputs, labels = np.tile(np.arange(5.0), 100), np.zeros(500)
    side = Predictions(labels, np.zeros((500, 500)), labels, labels)
    naive, wary = (
        assemble("thm6", side, side, 0.0, 0.0, repeated=repeated)
        for repeated in (None, repeated_rows(np.array([-1.0]), inputs))
    )
    assert naive.certificate < 0.05
    assert min(wary.certificate, wary.direct_certificate) > 0.99


def test_equation_16_uses_its_own_draws_and_pays_hoeffding():
    source, target = random_sides(3)
    row = assemble("thm2", source, target, [0.9, 1.0, 0.8], kl=2.0, delta=0.1)
    assert row.draws == 3
    assert row.hoeffding == pytest.approx(math.sqrt(math.log(2 / 0.05) / 6))
    assert row.divergence == pytest.approx(0.9 + row.hoeffding)
    assert row.complexity == theorems.complexity(2.0, row.m, 0.05)  # the other half of delta
    assert row.source_risk == np.mean(source.draws[:3] != source.labels)
    assert (row.m, row.flatness) == (len(target.labels), 0)


def test_germains_terms_against_every_pair_of_draws():
    side, _ = random_sides(5, classes=2)
    pairs = [(a, b) for i, a in enumerate(side.draws) for b in side.draws[:i]]
    disagreement = expected_disagreement(side.draws)
    joint_error = expected_joint_error(side.draws, side.labels)
    assert disagreement == pytest.approx(np.mean([a != b for a, b in pairs]))
    assert joint_error == pytest.approx(
        np.mean([(a != side.labels) & (b != side.labels) for a, b in pairs])
    )
    assert 0 < side.risk(side.draws) == pytest.approx(disagreement / 2 + joint_error)


def test_the_certificate_covers_a_known_population_risk():
    """Thresholds on a line, with a posterior that is fitted to the target sample."""
    generator, delta, prior_sd, trials = np.random.default_rng(0), 0.1, 0.3, 300
    covered = np.zeros(3)

    def sample(rows, offset):
        labels = generator.integers(2, size=rows)
        return generator.normal(2.0 * labels - 1 + offset), labels

    for _ in range(trials):
        source, target = sample(150, 0.0), sample(150, 0.4)
        grid = np.linspace(-1, 1, 41)
        centre = grid[np.mean((target[0] > grid[:, None]) != target[1], 1).argmin()]
        thresholds, sd = generator.normal(centre, 0.1, 200), 0.1
        kl = math.log(prior_sd / sd) + (sd**2 + centre**2) / (2 * prior_sd**2) - 0.5
        sides = [
            Predictions(y, x > thresholds[:, None], x > centre, x > 0.2)
            for x, y in (source, target)
        ]
        spread = math.hypot(1, sd)
        risk = (stats.norm.sf(centre, -0.6, spread) + stats.norm.cdf(centre, 1.4, spread)) / 2
        row = assemble("thm2", *sides, 0.0, kl, delta)
        assert row.certificate < 1
        covered += np.array([row.certificate, row.direct_certificate, row.target_risk]) >= risk
    assert covered[:2].min() >= (1 - delta) * trials
    assert covered[2] < 0.6 * trials  # so the test can tell a bound from a mere estimate
