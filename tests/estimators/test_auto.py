import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from known_shifts import case, draw, outputs, true_error
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import shiftbound
from shiftbound.bounds.binomial import binomial_upper
from shiftbound.estimators import check_models
from shiftbound.estimators.auto import auto
from shiftbound.estimators.evidence import Evidence, Outputs, Shift, Source
from shiftbound.estimators.explanation import explain
from shiftbound.estimators.marginals import Marginals
from shiftbound.estimators.metrics import expected_auc, expected_confusion, expected_metrics
from shiftbound.estimators.priors import balanced
from shiftbound.estimators.reweighting import confidence_based
from shiftbound.estimators.shift import describe_shift
from shiftbound.features.feature_map import FeatureMap

KINDS = {"none": "none", "segment": "selection", "label_shift": "label_shift", "offset": "drift"}


def run(evidence, delta=0.05):
    return auto(evidence, delta, 0)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_shift_is_recognised_and_the_finding_is_consistent(kind):
    evidence, labels = case(kind)
    found, wrong = run(evidence), evidence.on_target.decisions != labels
    assert getattr(explain(evidence), KINDS[kind]) > 0.5
    assert found.lower <= wrong.mean() <= found.upper
    assert found.row_risk.mean() == pytest.approx(found.error, abs=1e-5)
    assert found.label_probabilities.sum(1) == pytest.approx(1, abs=1e-5)
    assert 1 - evidence.on_target.of_decision(found.label_probabilities) == pytest.approx(
        found.row_risk
    )
    assert roc_auc_score(wrong, found.row_risk) > 0.7
    assert run(evidence, 0.2).upper < found.upper < run(evidence, 0.01).upper
    assert describe_shift(evidence).priors[1] == pytest.approx(labels.mean(), abs=0.04)


def test_a_segment_is_estimated_as_cbpe_does_and_a_broken_column_is_not():
    (segment, _), (broken, labels) = case("segment", 3000), case("offset")
    assert run(segment).error == pytest.approx(confidence_based(segment, 0.05, 0).error, abs=0.01)
    assert run(broken).error == pytest.approx(true_error(broken, labels), abs=0.05)
    assert confidence_based(broken, 0.05, 0).error < true_error(broken, labels) - 0.3
    assert run(broken).needs_labels


def test_without_a_shift_the_bound_is_narrow_but_not_under_the_sources_exact_limit():
    evidence, labels = case("none", 3000, 3000)
    found = run(evidence)
    assert found.upper >= binomial_upper(evidence.wrong_on_source.sum(), 3000, 0.05)
    assert 0 < found.upper - true_error(evidence, labels) < 0.05
    assert not found.needs_labels


def test_the_bound_covers_a_new_labelling_that_comes_with_a_moderate_drift():
    (rows, labels), (moved, truth) = draw(1000, 0), draw(1000, 1)
    moved[:, [0, 4, 5]] += 0.3
    truth[:250] = 1 - truth[:250]
    evidence = Evidence(Shift(Source(labels, 2, rows), moved), outputs(rows), outputs(moved))
    found = run(evidence)
    assert found.error + 0.15 < true_error(evidence, truth) < found.upper < 0.4
    assert found.needs_labels


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("features", [pytest.param(True, marks=pytest.mark.full), False])
def test_the_bound_covers_with_fifty_source_rows(kind, features):
    cases = [case(kind, 50, 100, seed, features) for seed in range(20)]
    assert sum(run(each).upper >= true_error(each, labels) for each, labels in cases) >= 18


@pytest.mark.parametrize("kind", ["none", "segment"])
def test_metrics_hold_under_a_mild_shift(kind):
    evidence, labels = case(kind, 4000, 4000)
    decisions, scores = evidence.on_target.decisions, evidence.on_target.probabilities
    found, true = (
        expected_metrics(expected_confusion(chances, decisions), expected_auc(chances, scores))
        for chances in (run(evidence).label_probabilities, np.eye(2)[labels])
    )
    assert found == pytest.approx(true, abs=0.02)


def test_the_summary_names_the_column_that_moved_and_counts_strange_rows():
    evidence, _ = case("none")
    calm = describe_shift(evidence)
    assert (calm.moved, calm.columns_moved.any()) == (False, False)
    assert calm.domain_auc < 0.56 and calm.unfamiliar_share < 0.02
    rows = evidence.shift.target_features.copy()
    rows[::4, 5] += 10
    found = describe_shift(replace(evidence, shift=Shift(evidence.shift.source, rows)))
    assert found.moved and np.flatnonzero(found.columns_moved).tolist() == [5]
    assert (found.unfamiliar_share, found.column_distances[5]) == pytest.approx(
        (0.25, 0.25), abs=0.03
    )
    assert found.domain_auc == pytest.approx(0.5 + 0.25 / 2, abs=0.05)


def test_the_discrepancys_noise_and_spread_match_simulation():
    generator = np.random.default_rng(0)
    scores = []
    for _ in range(200):
        rows = generator.normal(size=(300, 1)) + generator.normal(size=(300, 8))
        source = Marginals(rows[:100])
        scores.append(source.discrepancy(source.sample(rows[100:])).z_score())
    assert (np.mean(scores), np.std(scores)) == pytest.approx((0, 1), abs=0.25)


def test_rare_words_and_categories_do_not_look_like_a_shift():
    generator = np.random.default_rng(0)
    words = generator.zipf(1.2, (2000, 6)).astype(str)
    table = pd.DataFrame(
        {
            "note": [*map(" ".join, words)],
            "code": pd.Categorical(generator.integers(900, size=2000)),
        }
    )
    features, (evidence, _) = FeatureMap(table[:1000]), case("none")
    source = replace(evidence.shift.source, features=features(table[:1000]))
    assert not describe_shift(replace(evidence, shift=Shift(source, features(table[1000:])))).moved


def test_balancing_reaches_the_priors_and_keeps_the_odds_ratios():
    chances = softmax(np.random.default_rng(0).normal(size=(50, 3)), axis=1)
    found = balanced(chances, np.array([0.7, 0.2, 0.1]))
    assert found.mean(0) == pytest.approx([0.7, 0.2, 0.1], abs=1e-6)
    assert np.linalg.matrix_rank(found / chances, tol=1e-5) == 1


def test_class_means_leave_each_row_out():
    rows, labels = draw(30, 0)
    model = check_models.ClassMeans(Source(labels, 2, rows))
    others = [np.delete(rows, 0, 0)[labels[1:] == label].mean(0) for label in (0, 1)]
    scores = -np.square(rows[0] - others).sum(1) / (np.sqrt(6) * rows.var(0).mean())
    assert model.on_source[0] == pytest.approx(model.probabilities(scores[None])[0], abs=1e-5)


@pytest.fixture(scope="module")
def digits():
    rows, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(rows))
    rows, labels = rows[order] / 16, labels[order]
    model = LogisticRegression(max_iter=200).fit(rows[:600], labels[:600])
    monitor = shiftbound.Monitor(model, rows[600:1000], labels[600:1000])
    return model, monitor, rows[1000:], labels[1000:]


@pytest.mark.parametrize("change", ["noise", "one class", "one cell"])
def test_harmless_changes_are_no_cliffs(digits, change):
    model, monitor, rows, labels = digits
    if change == "noise":
        rows = rows + np.random.default_rng(0).normal(0, 1 / 16, rows.shape)
    if change == "one class":
        rows, labels = rows[labels == 3], labels[labels == 3]
    if change == "one cell":
        rows = rows.copy()
        rows[0, 20] = 999999
    truth = np.mean(model.predict(rows) != labels)
    assert monitor.estimate(rows).error == pytest.approx(truth, abs=0.025)


def many_classes(order, has_scores):
    generator = np.random.default_rng(0)
    centres, sides = generator.normal(size=(len(order), 16)), []
    for spread in (0.6, 0.9):
        labels = generator.integers(len(order), size=1000)
        rows = (centres[labels] + generator.normal(0, spread, (1000, 16))).astype(np.float32)
        scores = softmax((rows @ centres.T - np.square(centres).sum(1) / 2) / 0.36, axis=1)
        scores = scores if has_scores else np.eye(len(order))[scores.argmax(1)]
        sides.append((rows, order[labels], Outputs.of(scores[:, np.argsort(order)])))
    (rows, labels, on_source), (moved, truth, on_target) = sides
    return Evidence(Shift(Source(labels, len(order), rows), moved), on_source, on_target), truth


@pytest.mark.parametrize("has_scores", [True, False])
def test_many_classes_with_few_rows_each(has_scores):
    evidence, labels = many_classes(np.arange(200), has_scores)
    found, truth = run(evidence), true_error(evidence, labels)
    assert abs(found.error - truth) < (truth - evidence.source_error) / 2
    assert found.upper > truth
    assert explain(evidence).drift > 0.9


def test_drift_that_hides_new_priors_raises_the_estimate_and_the_upper_bound():
    """The model seldom predicts the class that takes over, while a column that it ignores moves."""
    (rows, labels), (moved, truth) = draw(1500, 0, prior=0.15), draw(1500, 1, prior=0.95)
    moved[:, 4:] += 0.5
    evidence = Evidence(
        Shift(Source(labels, 2, rows), moved), outputs(rows, -6), outputs(moved, -6)
    )
    found, error = run(evidence), true_error(evidence, truth)
    assert explain(evidence).drift > 0.9
    assert found.error > 2 * evidence.source_error
    assert found.upper > error > 0.75


def test_the_order_of_the_classes_has_no_effect():
    first, second = (run(many_classes(o, True)[0]) for o in (np.arange(20), np.arange(20)[::-1]))
    assert (first.error, first.upper) == pytest.approx((second.error, second.upper), abs=1e-4)


def test_a_class_that_is_never_predicted_keeps_its_share():
    rows, labels = draw(2000, 0)
    labels[::10] = 2
    sides = [
        Outputs.of(np.pad(outputs(r).probabilities, [(0, 0), (0, 1)])) for r in np.split(rows, 2)
    ]
    found = run(Evidence(Shift(Source(labels[:1000], 3, rows[:1000]), rows[1000:]), *sides))
    assert found.label_probabilities[:, 2].mean() == pytest.approx(0.1, abs=0.015)


def test_a_source_that_the_model_has_memorised_is_called_suspect():
    evidence, _ = case("offset")
    memorised = Outputs.of(np.eye(2)[evidence.shift.source.labels])
    assert "trained on" in run(replace(evidence, on_source=memorised)).assumptions
    assert "trained on" not in run(evidence).assumptions


def test_the_source_side_is_fitted_at_the_first_target_and_never_again(monkeypatch):
    evidence, _ = case("none")
    run(evidence)
    for name in ("Forest", "KernelRidge"):
        monkeypatch.setattr(check_models, name, None)
    moved = case("offset")[0]
    shift = Shift(evidence.shift.source, moved.shift.target_features)
    assert run(Evidence(shift, evidence.on_source, moved.on_target)).error > 0.3


def test_auto_needs_no_torch_and_leaves_the_global_generator_alone():
    program = """
import sys, numpy as np, known_shifts
from shiftbound.estimators.auto import auto
before = np.random.get_state()[1:3]
auto(known_shifts.case("offset", 100, 100)[0], 0.05, 0)
np.testing.assert_equal(np.random.get_state()[1:3], before)
assert "torch" not in sys.modules
"""
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path = {sys.path}{program}"], check=True
    )
