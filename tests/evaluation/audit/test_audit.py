import doctest
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from audited import label, target
from sklearn.datasets import load_digits
from sklearn.metrics import precision_recall_fscore_support
from sklearn.naive_bayes import GaussianNB

import shiftbound
from shiftbound._support.errors import InputError
from shiftbound.bounds.binomial import binomial_lower, binomial_upper
from shiftbound.evaluation.audit import audit as module
from shiftbound.evaluation.audit.audit import Audit
from shiftbound.evaluation.audit.guide import Guide


def width(audit, metric="error"):
    lower, upper = audit.intervals[metric]
    return upper - lower


def test_docstring_examples():
    outcome = doctest.testmod(module)
    assert outcome.attempted > 0 == outcome.failed


def test_before_any_label_it_is_the_label_free_estimate_and_proves_nothing():
    guide, _ = target()
    audit = Audit(guide)
    assert audit.error == pytest.approx(guide.error) and audit.interval == (0, 1)


@pytest.mark.parametrize("metric", ["error", "precision", "recall", "f1"])
@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (4, 2)])
def test_each_row_is_asked_once_and_then_the_interval_is_the_truth(metric, classes, positive):
    guide, labels = target(120, classes, risks="reversed")
    audit, asked = Audit(guide, metric=metric, positive=positive), []
    while rows := audit.next(35):
        asked += rows
        audit.record({row: labels[row] for row in rows})
    assert sorted(asked) == [*range(120)]
    scores = precision_recall_fscore_support(labels, guide.decisions, average=None)
    truth = {name: scores[i][positive] for i, name in enumerate(["precision", "recall", "f1"])}
    truth["accuracy"] = np.mean(labels == guide.decisions)
    assert audit.metrics == pytest.approx(truth)
    for name, value in (truth | {"error": 1 - truth["accuracy"]}).items():
        assert audit.intervals[name] == pytest.approx((value, value))
    assert audit.gate(truth["f1"], metric="f1") and audit.gate(
        1 - truth["accuracy"], metric="error"
    )
    assert audit.gate(truth["f1"] + 1e-6, metric="f1").outcome == "fail"


def test_the_order_and_grouping_of_labels_do_not_matter():
    guide, labels = target()
    together, apart = label(Audit(guide), labels, 60), Audit(guide)
    rows = apart.next(60)
    apart.record({rows[0]: 1 - labels[rows[0]]})  # a slip, which is corrected below
    for row in sorted(rows):
        apart.record(pd.Series({row: str(labels[row])}))
    assert apart.to_dict() == together.to_dict() and apart.next(5) == together.next(5)


def test_a_missing_tail_costs_nothing_and_a_skipped_row_stays_unknown():
    guide, labels = target(100)
    audit = label(Audit(guide), labels, 60)
    before, rest = audit.interval, audit.next(40)
    assert audit.interval == before and audit.pending == rest
    audit.record(
        {row: labels[row] for row in rest} | dict(zip(rest, [None, np.nan, " "], strict=False))
    )
    known = np.delete(labels != guide.decisions, rest[:3]).sum()
    assert audit.pending == rest[:3]
    assert audit.interval == pytest.approx((known / 100, (known + 3) / 100))


def test_good_risks_beat_clopper_pearson_and_uniform_sampling():
    guide, labels = target(5000)
    error = np.mean(labels != guide.decisions)
    audits = [label(Audit(guide, seed=seed), labels, 50, 150) for seed in range(12)]
    fixed = binomial_upper(200 * error, 200, 0.025) - binomial_lower(200 * error, 200, 0.025)
    assert np.mean([width(audit) for audit in audits]) < fixed
    uniform = np.sqrt(2 / np.pi * error * (1 - error) / 200)
    assert np.mean([abs(audit.error - error) for audit in audits]) < uniform


def test_it_learns_from_features_where_the_mistakes_lie():
    features = np.random.default_rng(0).normal(size=(3000, 3))
    labels = (features[:, 0] > 0.5).astype(int)
    blind = Guide([0, 1], np.zeros(3000, int), error=0.3)
    widths = [
        np.mean([width(label(Audit(guide, seed=s), labels, 30, 30, 40, 100)) for s in range(4)])
        for guide in (blind, replace(blind, features=features))
    ]
    assert widths[1] < 0.7 * widths[0]


def test_labels_overrule_a_confident_and_wrong_estimate():
    guide, labels = target(3000)
    audit = label(Audit(replace(guide, error=0.8, lower=0.79, upper=0.81)), labels, 50, 50)
    assert audit.error == pytest.approx(np.mean(labels != guide.decisions), abs=0.1)


def test_aiming_at_a_rare_class_narrows_its_interval():
    generator = np.random.default_rng(0)
    chance = np.where(np.arange(10_000) < 600, generator.random(10_000), 0.001)
    labels, decisions = (generator.random(10_000) < chance) * 1, (chance > 0.5) * 1
    risk = np.minimum(chance, 1 - chance)
    guide = Guide([0, 1], decisions, risk.mean(), row_risk=risk)
    aimed = label(Audit(guide, metric="precision"), labels, 100)
    assert width(aimed, "precision") < 0.5 * width(label(Audit(guide), labels, 100), "precision")
    lower, upper = aimed.interval
    assert lower <= np.mean(labels != decisions) <= upper


@pytest.mark.parametrize(
    ("goal", "outcome"),
    [
        ({"limit": 0.36}, "pass"),
        ({"limit": 0.15}, "fail"),
        ({"width": 0.1}, "pass"),
        ({"metric": "accuracy", "limit": 0.85}, "fail"),
        ({"metric": "recall", "limit": 0.55}, "pass"),
        ({"metric": "f1", "limit": 0.6, "width": 0.15}, "pass"),
    ],
)
def test_the_gate_decides_about_when_it_said(goal, outcome):
    guide, labels = target(5000)  # its error is .27
    spent, foreseen = [], []
    for seed in range(3):
        audit = label(Audit(guide, seed=seed, **goal), labels, 20)
        foreseen.append(20 + audit.gate().more_labels)
        while (verdict := audit.gate()).outcome == "undecided":
            assert not verdict and verdict.more_labels > 0
            label(audit, labels, 30)
        assert (verdict.outcome, verdict.more_labels) == (outcome, 0)
        spent.append(audit.labelled)
    assert 0.4 < np.median(foreseen) / np.median(spent) < 2.5


@pytest.mark.parametrize("metric", ["error", "recall", "f1"])
@pytest.mark.parametrize("truth", [0, 1])
@pytest.mark.parametrize("risk", [0.0, 1.0])
def test_extreme_targets(risk, truth, metric):
    guide = Guide([0, 1], np.zeros(300, int), risk, risk, risk, features=np.zeros((300, 2)))
    audit = label(Audit(guide, metric=metric), np.full(300, truth), 1, 30, 60)
    assert audit.interval[0] <= truth <= audit.interval[1] and width(audit) < 0.15
    assert audit.gate(width=0.01).outcome in ("pass", "undecided")
    assert json.loads(json.dumps(audit.to_dict(), allow_nan=False))["metrics"]["precision"] is None


def test_a_refused_batch_records_nothing():
    guide, _ = target()
    audit = Audit(replace(guide, classes=["cat", "dog"]))
    first, second = audit.next(2)
    with pytest.raises(InputError, match=f"'dgo', for row {second}, is none of .*'cat', 'dog'"):
        audit.record({first: "cat", second: "dgo"})
    with pytest.raises(InputError, match="row 5000 was not handed out"):
        audit.record({first: "cat", 5000: "cat"})
    assert audit.labelled == 0
    audit.add_classes(["fox"])
    audit.record({first: " CAT", second: "fox"})
    assert audit.ledger.outcomes("error").tolist() == [guide.decisions[first], 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "auc"}, "unknown 'auc'"),
        ({"metric": "f1"}, "Name it as positive"),
        ({"positive": 7}, "positive: '7' is none of"),
        ({"limit": 10}, "limit: got 10"),
        ({"delta": 0}, "delta: got 0"),
        ({"budget": 0}, "budget: got 0"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Audit(target(classes=3)[0], **options)


@pytest.fixture(scope="module")
def digits():
    """An estimate on shifted digits with named classes, their labels, and the true error."""
    inputs, numbers = load_digits(return_X_y=True)
    labels, shifted = np.array([*"abcdefghij"])[numbers], inputs[2::3] + 4
    model = GaussianNB(var_smoothing=0.1).fit(inputs[::3], labels[::3])
    result = shiftbound.estimate(model, inputs[1::3], labels[1::3], shifted, delta=0.1)
    return result, labels[2::3], np.mean(model.predict(shifted) != labels[2::3])


def test_an_estimate_begins_an_audit_with_its_features_and_delta(digits):
    result, labels, error = digits
    guide = result.guide()
    assert guide.features.shape == (599, 24) and guide.confidence.min() > 0.1
    audit = label(result.audit(seed=1), labels, 50, 50)
    assert isinstance(audit, shiftbound.Audit) and "proved at 90%" in repr(audit)
    assert audit.interval[0] <= error <= audit.interval[1] < audit.interval[0] + 0.2
    assert [*audit.metrics] == ["accuracy"] and audit.next(5) != result.audit(seed=2).next(5)


def test_a_pickled_estimate_holds_no_rows_and_still_begins_an_audit(digits):
    result, labels, error = digits
    stored = pickle.dumps(result)
    assert len(stored) < 599 * 64 * 2  # less than the target's pixels, at two bytes each
    lower, upper = label(pickle.loads(stored).audit(), labels, 50, 50).interval
    assert lower <= error <= upper < lower + 0.25


def test_an_audit_with_a_file_goes_on_as_if_never_stopped(digits, tmp_path):
    result, labels, _ = digits
    file, options = tmp_path / "audit.json", {"metric": "f1", "limit": 0.5}
    steady = label(result.audit(positive="d", **options), labels, 20, 20)
    rows = label(result.audit(file=file, positive="d", **options), labels, 20).next(20)
    resumed = result.audit(file=file, positive="d", **options)
    assert resumed.pending == rows
    resumed.record({row: labels[row] for row in rows})
    assert shiftbound.stored_intervals(file) == resumed.intervals == steady.intervals
    assert resumed.next(5) == steady.next(5)


def test_a_file_of_format_1_gives_the_intervals_that_it_gave():
    file = Path(__file__).with_name("format1.json")
    then = json.loads(file.with_name("format1_intervals.json").read_text())
    now = shiftbound.stored_intervals(file)
    assert now == {name: pytest.approx(tuple(ends), abs=1e-9) for name, ends in then.items()}
