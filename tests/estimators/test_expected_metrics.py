import numpy as np
import pytest
from sklearn import metrics as reference

from shiftbound.estimators.metrics import expected_auc, expected_confusion, expected_metrics


@pytest.mark.parametrize("classes", [2, 5])
def test_known_labels_give_scikit_learns_metrics(classes):
    generator = np.random.default_rng(0)
    labels = generator.integers(classes, size=300)
    known = np.eye(classes)[labels]
    scores = (known + generator.normal(size=known.shape)).round(1)
    decisions = scores.argmax(1).clip(max=3)  # the last of five classes is never decided
    confusion = expected_confusion(known, decisions)
    np.testing.assert_array_equal(confusion, reference.confusion_matrix(labels, decisions))
    precision, recall, f1, _ = reference.precision_recall_fscore_support(
        labels, decisions, average="binary" if classes == 2 else "macro", zero_division=0
    )
    areas = reference.roc_auc_score(known, scores, average=None)
    assert expected_metrics(confusion, expected_auc(known, scores)) == pytest.approx(
        {
            "accuracy": reference.accuracy_score(labels, decisions),
            "balanced_accuracy": reference.balanced_accuracy_score(labels, decisions),
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "roc_auc": areas[1] if classes == 2 else areas.mean(),
        }
    )


def test_the_expected_auc_equals_the_sum_over_pairs():
    generator = np.random.default_rng(0)
    chance, score = generator.random(30), generator.integers(6, size=30)
    pairs = np.outer(chance, 1 - chance) * (1 - np.eye(30))
    ordered = (1 + np.sign(score[:, None] - score)) / 2
    assert expected_auc(chance[:, None], score[:, None]) == pytest.approx(
        (pairs * ordered).sum() / pairs.sum()
    )


def test_a_class_that_never_occurs_has_no_recall_or_auc():
    known, decisions = np.eye(2)[[0, 0, 0]], np.array([0, 0, 1])
    found = expected_metrics(expected_confusion(known, decisions), expected_auc(known, known))
    assert np.isnan([found["recall"], found["roc_auc"]]).all()
    assert (found["precision"], found["balanced_accuracy"]) == pytest.approx((0, 2 / 3))
