import numpy as np
import pytest
from scipy import stats
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from synthetic import blobs

import shiftbound
from shiftbound.bounds.binomial import binomial_lower, binomial_upper
from shiftbound.estimators import agreement, calibration, confidence, transport
from shiftbound.estimators.evidence import Evidence, Outputs, Shift, Source
from shiftbound.measures.check_model import SourceModel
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


def test_auto_sees_an_offset_that_confidence_misses():
    far = rows(600, 3, 3.0)
    (found, wrong), (confident, _) = assess(far), assess(far, "atc")
    assert abs(found.error - wrong.mean()) < abs(confident.error - wrong.mean()) / 2
    assert wrong.mean() <= found.upper
    assert auroc(found.row_risk, wrong) > auroc(confident.row_risk, wrong)
    assert found.row_risk.mean() == pytest.approx(found.error, abs=1e-5)
    assert assess(far, delta=0.2)[0].upper < found.upper < assess(far, delta=0.01)[0].upper


def test_auto_is_less_fooled_by_class_shares_than_transport():
    skewed = tuple(part[(SAME[1] == 0) | (np.arange(600) < 40)] for part in SAME)
    (found, wrong), (transported, _) = assess(skewed), assess(skewed, "cot")
    assert abs(found.error - wrong.mean()) < abs(transported.error - wrong.mean()) / 2


def test_auto_ignores_features_that_say_nothing():
    scores = [MODEL.predict_proba(side[0]) for side in (SOURCE, MOVED)]
    noise = np.random.default_rng(0).normal(size=(2, 600, 5))
    with_noise = [shiftbound.Predictions(s, features=f) for s, f in zip(scores, noise, strict=True)]
    results = [
        shiftbound.estimate_from_predictions(s, SOURCE[1], t) for s, t in (scores, with_noise)
    ]
    assert results[0] == results[1]


def test_the_source_side_is_fitted_once_for_many_targets(monkeypatch):
    fitted = []
    monkeypatch.setattr(
        "shiftbound.estimators.signals.SourceModel", lambda *a: fitted.append(1) or SourceModel(*a)
    )
    monitor = shiftbound.Monitor(MODEL, *SOURCE)
    errors = {monitor.estimate(part).error for part in np.array_split(MOVED[0], 3)}
    assert (len(errors), len(fitted)) == (3, 1)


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
    case = evidence(source, labels, target)
    costs = 1 - calibration.calibrated(case)[1][:, labels]
    assert transport.mean_cost(case, 0.05, 0).error == pytest.approx(
        costs[linear_sum_assignment(costs)].mean()
    )


def test_agreement_that_does_not_move_leaves_the_error_where_it_was():
    scores, others = MODEL.predict_proba(SOURCE[0]), [other.predict(SOURCE[0]) for other in OTHERS]
    case = evidence(scores, SOURCE[1], scores, tuple((other, other) for other in others))
    assert agreement.on_the_line(case, 0.05, 0).error == pytest.approx(case.source_error, abs=1e-3)
    assert agreement.disagreement(case, 0.05, 0).error == pytest.approx(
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
