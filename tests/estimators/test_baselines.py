from functools import cache

import numpy as np
import pytest
from known_shifts import case, shortcut_case, true_error
from scipy import stats
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from synthetic import blobs

import shiftbound
from shiftbound._support import references
from shiftbound.bounds.binomial import binomial_lower, binomial_upper
from shiftbound.estimators import agreement, calibration, confidence, transport
from shiftbound.estimators.evidence import Evidence, Outputs, Shift, Source
from shiftbound.estimators.priors import likeliest_prior_ratios
from shiftbound.pipeline.analyses.estimates.scoring import auroc
from shiftbound.settings.estimators import ESTIMATORS


def rows(count, seed, shift=0.0):
    sample = blobs(count, (12,), seed=seed, shift=shift, spread=0.6)
    return sample.inputs.numpy(), sample.labels.numpy()


TRAIN, SOURCE, SAME, MOVED = rows(400, 0), rows(600, 1), rows(600, 2), rows(600, 3, 1.5)
MODEL, *OTHERS = (LogisticRegression().fit(*part) for part in (TRAIN, rows(40, 4), rows(80, 5)))


def assess(target, method="auto", **options):
    found = shiftbound.estimate(
        MODEL, *SOURCE, target[0], train=TRAIN, other_models=OTHERS, method=method, **options
    )
    return found, MODEL.predict(target[0]) != target[1]


@pytest.mark.parametrize("method", ESTIMATORS)
def test_every_method_is_near_the_truth_without_a_shift_and_repeats_itself(method):
    found, wrong = assess(SAME, method)
    assert found.error == pytest.approx(wrong.mean(), abs=0.1)
    assert found == assess(SAME, method)[0]
    assert found.upper is None or wrong.mean() <= found.upper < 0.5
    assert found.row_risk is None or auroc(found.row_risk, wrong) > 0.55
    assert "proved" in found.assumptions


SUITED = {
    "segment": ["auto", "ac", "doc", "cbpe", "pape", "importance_weighting"],
    "label_shift": ["auto", "atc", "label_shift_em"],
    "offset": ["auto", "cot", "cott", "dis2"],
    "shortcut": ["auto", "proxy_risk", "self_training", "gde", "agreement_on_the_line"],
}


@cache
def suited_case(kind):
    return shortcut_case() if kind == "shortcut" else case(kind, 3000, 2000)


def is_close(estimate, evidence, labels):
    """Nearer to the truth than half of the way to the source error, or to 0."""
    truth = true_error(evidence, labels)
    return abs(estimate - truth) < min(abs(truth - evidence.source_error), truth) / 2


@pytest.mark.parametrize("method", ESTIMATORS)
def test_every_method_follows_the_error_under_the_shifts_that_it_is_for(method):
    kinds = [kind for kind, methods in SUITED.items() if method in methods]
    assert kinds, "List the new method under a kind of shift."
    for evidence, labels in map(suited_case, kinds):
        found = references.load(ESTIMATORS[method].function)(evidence, 0.05, 0)
        assert is_close(found.error, evidence, labels)
        assert found.upper is None or found.upper >= true_error(evidence, labels)


@pytest.mark.parametrize("kind", SUITED)
def test_that_check_fails_for_zero_and_for_the_source_error(kind):
    evidence, labels = suited_case(kind)
    assert not is_close(0, evidence, labels)
    assert not is_close(evidence.source_error, evidence, labels)


def test_isotonic_calibration_equals_scikit_learns():
    generator = np.random.default_rng(0)
    scores, new = generator.random((2, 200)).round(2)
    labels, weights = (generator.random(200) < scores**2).astype(int), generator.random(200)
    curves = calibration.Isotonic(np.column_stack([1 - scores, scores]), labels, weights)
    expected = IsotonicRegression(out_of_bounds="clip").fit(scores, labels, weights).predict(new)
    assert curves(np.column_stack([1 - new, new]))[:, 1] == pytest.approx(expected, abs=1e-9)


def test_em_finds_the_priors_of_greatest_likelihood():
    chances = softmax(np.random.default_rng(0).normal([0, 1], 2, (300, 2)), axis=1)
    grid = np.linspace(0, 1, 1001)
    likelihood = np.log(chances @ np.array([(1 - grid) / 0.6, grid / 0.4])).sum(0)
    ratios = likeliest_prior_ratios(chances, np.array([0.6, 0.4]))
    assert 0.4 * ratios[1] == pytest.approx(grid[likelihood.argmax()], abs=1e-3)


def evidence(source, labels, target, others=()):
    return Evidence(
        Shift(Source(np.array(labels), source.shape[1])),
        Outputs.of(source),
        Outputs.of(target),
        others,
    )


def test_the_temperature_recovers_a_known_one():
    generator = np.random.default_rng(0)
    logits = generator.normal(0, 2, (8000, 4))
    labels = (logits + generator.gumbel(size=logits.shape)).argmax(1)
    assert calibration.inverse_temperature(3 * logits, labels) == pytest.approx(1 / 3, rel=0.05)


@pytest.mark.parametrize(
    "method",
    [
        confidence.thresholded_confidence,
        confidence.difference_of_confidence,
        confidence.average_confidence,
    ],
)
def test_equal_scores_give_the_source_error_not_zero(method):
    flat = np.tile([0.9, 0.1], (50, 1))
    assert method(evidence(flat, [0] * 35 + [1] * 15, flat), 0.05, 0).error == pytest.approx(
        0.3, abs=1e-3
    )


def test_cot_equals_the_best_assignment():
    source, target = softmax(np.random.default_rng(0).normal(0, 2, (2, 12, 3)), axis=2)
    labels = np.where(np.arange(12) < 9, source.argmax(1), 0)
    given = evidence(source, labels, target)
    costs = 1 - calibration.calibrated(given)[1][:, labels]
    assert transport.mean_cost(given, 0.05, 0).error == pytest.approx(
        costs[linear_sum_assignment(costs)].mean()
    )


def test_agreement_that_does_not_move_leaves_the_error_where_it_was():
    scores, others = MODEL.predict_proba(SOURCE[0]), [other.predict(SOURCE[0]) for other in OTHERS]
    given = evidence(scores, SOURCE[1], scores, tuple((other, other) for other in others))
    assert agreement.on_the_line(given, 0.05, 0).error == pytest.approx(
        given.source_error, abs=1e-3
    )
    assert agreement.disagreement(given, 0.05, 0).error == pytest.approx(
        np.mean(others != scores.argmax(1))
    )


def test_auroc_equals_scikit_learns():
    risk, wrong = np.random.default_rng(0).integers(4, size=(2, 50))
    assert auroc(risk, wrong > 1) == pytest.approx(roc_auc_score(wrong > 1, risk))


@pytest.mark.parametrize("mistakes", [0, 7, 30])
def test_the_exact_interval_equals_scipys(mistakes):
    expected = stats.binomtest(mistakes, 30).proportion_ci(0.9, "exact")
    assert (
        binomial_lower(mistakes, 30, 0.05),
        binomial_upper(mistakes, 30, 0.05),
    ) == pytest.approx(expected)


def test_target_labels_tighten_the_result():
    alone, wrong = assess(MOVED)
    found, _ = assess(MOVED, target_labels=dict(enumerate(MOVED[1][:300])))
    assert found.interval[0] <= wrong.mean() <= found.interval[1]
    assert found.upper < alone.upper
    assert found.row_risk[:300].tolist() == wrong[:300].tolist()
    assert "Proved interval" in repr(found)
