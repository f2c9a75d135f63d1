"""What a user acts on beside the error: metrics, the shift, groups and gates."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics

from shiftbound import InputError, Monitor
from shiftbound.evaluation.gates import Gates
from shiftbound.evaluation.verdict import verdict


def people(rows, seed):
    """The young are hard to classify, and the old are easy."""
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.normal(size=(rows, 3)), columns=["Income", "debt", "noise"])
    table["age"] = generator.integers(20, 80, rows)
    return table, generator.random(rows) < model(table)


def model(table):
    return expit((table.Income + table.debt - 0.8) * np.where(table.age < 50, 1, 8)).to_numpy()


def band(table):
    return np.where(table.age < 50, "young", "old")


(SOURCE, LABELS), (TARGET, TRUTH) = people(3000, 0), people(3000, 1)
WRONG = (model(TARGET) > 0.5) != TRUTH


@pytest.fixture(scope="module")
def monitor():
    return Monitor(model, SOURCE, LABELS)


@pytest.fixture(scope="module")
def result(monitor):
    return monitor.estimate(TARGET)


def test_the_metrics_are_near_the_true_ones_without_a_shift(result):
    decided = model(TARGET) > 0.5
    true = {
        name: getattr(metrics, f"{name}_score")(
            TRUTH, model(TARGET) if name == "roc_auc" else decided
        )
        for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc")
    }
    assert result.metrics == pytest.approx(true, abs=0.03)
    assert result.per_class.recall[True] == result.metrics["recall"]
    assert result.confusion.sum().tolist() == pytest.approx(np.bincount(decided), rel=1e-4)
    assert (result.shift.moved, result.shift.columns) == (False, {})
    assert result.lower < WRONG.mean() < result.upper


def test_with_every_label_the_metrics_are_exact(monitor):
    found = monitor.estimate(TARGET, target_labels=TRUTH)
    np.testing.assert_allclose(
        found.confusion, metrics.confusion_matrix(TRUTH, model(TARGET) > 0.5)
    )
    assert found.metrics["roc_auc"] == pytest.approx(metrics.roc_auc_score(TRUTH, model(TARGET)))


def test_the_shift_names_the_column_that_moved(monitor):
    shift = monitor.estimate(TARGET.assign(Income=TARGET.Income + 6)).shift
    assert (shift.moved, [*shift.columns]) == (True, ["Income"])
    assert shift.unfamiliar_share > 0.5
    assert sum(shift.priors.values()) == pytest.approx(1)


def test_a_dead_rare_class_model_fails_a_gate_that_the_healthy_one_passes(result):
    dead = Monitor(lambda table: model(table) / 10, SOURCE, LABELS).estimate(TARGET)
    assert result.failures(min_recall={True: 0.5}) == []
    assert dead.failures(min_recall=0.5) == ["The recall, 0.0%, is below the limit of 50.0%."]
    for limits in ({"min_recall": {"cat": 0.5}}, {"min_speed": 0.5}, {"max_error": 20}):
        with pytest.raises(InputError):
            result.failures(**limits)


@pytest.mark.parametrize("source_names_it", [True, False])
def test_a_segment_is_compared_with_the_sources_like_rows(source_names_it):
    source = SOURCE.assign(band=band(SOURCE)) if source_names_it else SOURCE
    monitor, target = Monitor(model, source, LABELS), TARGET.assign(band=band(TARGET))
    found = monitor.estimate(target, by="band")
    true = pd.Series(WRONG).groupby(band(TARGET)).mean()
    assert true.young > 3 * true.old
    assert found.groups.error.to_dict() == pytest.approx(true.to_dict(), abs=0.025)
    assert (found.groups.compared_with == "like rows").all()
    assert found.groups.upper.old < true.old + 0.05
    assert np.average(found.groups.error, weights=found.groups.rows) == pytest.approx(
        found.error, abs=0.01
    )
    whole = monitor.estimate(target)
    assert (found, found.row_risk.tolist()) == (whole, whole.row_risk.tolist())
    assert found.failures(max_error=0.2) == []
    assert [f[:10] for f in found.failures(max_error=0.2, each_group=True)] == ["In 'young'"]


@pytest.mark.parametrize("name", ["week", "batch"])
def test_a_broken_period_stands_out_and_leads_the_suspects(monitor, name):
    week = np.arange(3000) // 500
    broken = TARGET.assign(Income=TARGET.Income + 4 * (week == 4), **{name: week})
    found = monitor.estimate(broken, by=name)
    assert (found.groups.compared_with == "whole source").all()
    assert found.groups.error[4] > found.groups.error.drop(4).max() + 0.1
    assert found.groups.upper[4] > ((model(broken) > 0.5) != TRUTH)[week == 4].mean()
    assert found.error == pytest.approx(np.mean((model(broken) > 0.5) != TRUTH), abs=0.025)
    assert found.error == pytest.approx(found.groups.error.mean(), abs=0.02)
    assert np.mean(week[found.group_row_risk.argsort()[-100:]] == 4) > 0.5


def test_the_verdict_says_when_the_groups_are_worse_than_the_whole(monitor):
    found = monitor.estimate(TARGET, by=band(TARGET))
    said = [
        "groups average" in " ".join(verdict(e, Gates())) for e in (found, replace(found, error=0))
    ]
    assert said == [False, True]


def test_groups_keep_their_values_and_blanks_and_survive_json_and_pickle(monitor):
    days = pd.Series(pd.to_datetime(["2024-02-01", "2024-01-31", None] * 20 + ["2024-03-01"]))
    found = monitor.estimate(TARGET[:61], by=days)
    assert found.groups.rows.to_dict() == {days[1]: 20, days[0]: 20, days[60]: 1, "(blank)": 20}
    assert found.groups.index[0] == days[1]
    stored = json.loads(pickle.loads(pickle.dumps(found)).to_json(), parse_constant=pytest.fail)
    assert [group["error"] is None for group in stored["groups"]] == [False, False, True, False]
