"""Scores, decisions and labels of every kind give the right error, or are refused."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from evaluation.problem import (
    NAMES,
    SOURCE_ERROR,
    TARGET,
    TARGET_Y,
    X,
    Y,
    assert_same,
    frame,
    logits,
    probabilities,
)
from scipy import stats
from scipy.special import expit

from shiftbound import InputError, Predictions, estimate, estimate_from_predictions

from_saved = partial(estimate_from_predictions, method="doc")
P, TARGET_P = probabilities(X), probabilities(TARGET)
DECIDED, TARGET_DECIDED = P.argmax(1), TARGET_P.argmax(1)
EXPECTED = from_saved(P, Y, TARGET_P)
BINARY, IS_FIG = from_saved(P[:, 2], Y == 2, TARGET_P[:, 2]), Y == 2
KINDS = [lambda p: p, lambda p: 100 * p, np.log, lambda p: np.log(p) + 3, lambda p: 50 * p]


def decisions(source, labels, target=None, **options):
    sides = (Predictions(decisions=side) for side in (source, source if target is None else target))
    return from_saved(next(sides), labels, next(sides), **options)


@pytest.mark.parametrize("of_source", KINDS)
@pytest.mark.parametrize("of_target", KINDS)
def test_each_sides_kind_of_scores_is_settled(of_source, of_target):
    assert EXPECTED.source_error == SOURCE_ERROR < EXPECTED.error
    assert_same(from_saved(of_source(P), Y, of_target(TARGET_P)), EXPECTED)


ONE_COLUMN = [lambda p: p, lambda p: 100 * p, np.log, lambda p: np.log(p / (1 - p))]


@pytest.mark.parametrize("first", range(4))
@pytest.mark.parametrize("second", range(4))
def test_one_column_is_read_if_both_sides_agree_and_else_refused(first, second):
    arguments = ONE_COLUMN[first](P[:, 2]), IS_FIG, ONE_COLUMN[second](TARGET_P[:, 2])
    if first == second:
        assert_same(from_saved(*arguments), BINARY)
    else:
        with pytest.raises(InputError, match="same kind"):
            from_saved(*arguments)


def test_being_told_overrules_the_evidence():
    small = P[:, 2]
    told = estimate(lambda rows: probabilities(rows)[:, 2], X, IS_FIG, X, method="ac", logits=True)
    assert told.source_error == from_saved(expit(small), IS_FIG, expit(small)).source_error > 0.5


def test_a_threshold_on_probabilities_or_on_a_scale_of_its_own():
    wanted = np.mean((P[:, 2] >= 0.9) != IS_FIG)
    points = 300 + 500 * P[:, 2]
    assert from_saved(P[:, 2], IS_FIG, P[:, 2], threshold=0.9).source_error == wanted
    assert from_saved(points, IS_FIG, points, threshold=750).source_error == wanted
    with pytest.raises(InputError, match="give the threshold or the decisions"):
        from_saved(points, IS_FIG, points)
    with pytest.raises(InputError, match="one of two classes"):
        from_saved(P, Y, P, threshold=0.9)


@pytest.mark.parametrize("score", [lambda p: p, lambda p: 1 - p, lambda p: np.maximum(p, 1 - p)])
def test_the_decisions_show_whose_score_one_column_is(score):
    sides = [Predictions(score(p[:, 2]), p[:, 2] > 0.5) for p in (P, TARGET_P)]
    assert_same(from_saved(sides[0], IS_FIG, sides[1]), BINARY)


def test_classes_given_as_scores_and_scores_as_decisions():
    assert from_saved(DECIDED + 1.0, Y + 1, DECIDED + 1.0).source_error == SOURCE_ERROR
    assert_same(decisions(P[:, 2], IS_FIG, TARGET_P[:, 2]), BINARY)


@pytest.mark.parametrize(
    ("decided", "labels"),
    [
        (DECIDED, [f"{label:02}" for label in Y]),
        ([f"{label:.18e}" for label in DECIDED], Y),
        (NAMES[DECIDED], np.where(np.arange(200) % 2, NAMES[Y], np.char.upper(NAMES[Y]))),
        (np.array([*"aAb"])[DECIDED], np.array([*"aAb"])[Y]),
        (np.array(["1.1", "1.10", "2"])[DECIDED], np.array(["1.1", "1.10", "2"])[Y]),
        (np.array(["NA", "EU", "None"])[DECIDED], np.array(["NA", "EU", "None"])[Y]),
        (DECIDED, [*torch.tensor(Y)]),
        (DECIDED, pd.Categorical(Y, range(5))),
    ],
)
def test_spellings_of_one_class_match_and_two_classes_stay_apart(decided, labels):
    found = decisions(decided, labels)
    assert (found.source_error, found.source_rows, len(found.classes)) == (SOURCE_ERROR, 200, 3)


@pytest.mark.parametrize("blank", [None, np.nan, "NA", "", " ? ", pd.NA])
def test_a_blank_is_no_label_on_either_side(blank):
    labels, known = (
        np.array([*side[:99], *[blank] * (len(side) - 99)], object) for side in (Y, TARGET_Y)
    )
    found = from_saved(P, labels, TARGET_P, target_labels=known)
    expected = from_saved(P[:99], Y[:99], TARGET_P, target_labels=dict(enumerate(TARGET_Y[:99])))
    assert (found.source_error, found.interval) == (expected.source_error, expected.interval)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: decisions(DECIDED, NAMES[Y]), "but the classes are 'Apple', 'fig', 'pear'"),
        (lambda: decisions(DECIDED, Y, NAMES[DECIDED]), "for the target are 'pear'|'Apple'|'fig'"),
        (lambda: decisions(DECIDED, Y, [*DECIDED[:-1], "error"]), "'error' in 1 of 200 rows"),
        (lambda: decisions(DECIDED, Y, [*DECIDED[:-1], None]), "no value in row 199"),
        (lambda: from_saved(P, Y + 1, P, classes=range(3)), "another order|which the model lacks"),
        (lambda: from_saved(P, NAMES[Y], P, classes=["pear", "apple", "figs"]), "never 'figs'"),
        (lambda: from_saved(P, Y, P, target_labels=NAMES[Y]), "The target's labels have"),
        (lambda: from_saved(P, Y, P, target_labels=Y[:50]), "50 values for 200 rows"),
        (lambda: from_saved(P, Y, P, score_kind="odds"), "score_kind: got 'odds'"),
    ],
)
def test_classes_that_do_not_match_are_refused_with_the_values(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_rare_class_may_be_decided_though_the_labels_lack_it():
    labels = np.random.default_rng(0).integers(300, size=400)
    assert decisions(labels, labels, np.arange(300)).target_rows == 300


def test_target_labels_align_on_the_index():
    rows = frame(TARGET).set_axis(np.random.default_rng(0).permutation(150))
    labels = pd.Series(TARGET_Y, rows.index)
    ask = partial(estimate, probabilities, frame(X), Y, rows, method="doc")
    by_position = ask(target_labels=dict(enumerate(TARGET_Y[:60])))
    assert ask(target_labels=labels.iloc[:60].sort_index()).interval == by_position.interval
    truth = np.mean(TARGET_DECIDED != TARGET_Y)
    assert ask(target_labels=labels.sort_index()).interval == pytest.approx((truth, truth))
    with pytest.raises(InputError, match="999 is not in the index"):
        ask(target_labels=pd.Series([0], [999]))
    with pytest.raises(InputError, match="better by index than by position"):
        estimate(probabilities, rows, labels.sort_index(), rows)


def test_with_labels_the_upper_bound_covers_after_a_change_of_labelling():
    scores, covered = np.tile(P, (20, 1)), 0
    decided = scores.argmax(1)
    for mistakes in range(21):
        labels = dict(enumerate((decided[:20] + (np.arange(20) < mistakes)) % 3))
        found = from_saved(P, Y, scores, target_labels=labels)
        assert found.lower <= found.error <= found.upper == found.interval[1]
        assert found.row_risk.mean() == pytest.approx(found.error, abs=1e-4)
        covered += stats.binom.pmf(mistakes, 20, 0.45) * (found.upper >= 0.45)
    assert 0.95 <= covered < 1


def test_a_source_that_overlaps_train_is_refused_but_chance_repeats_are_not():
    with pytest.raises(InputError, match="25% of the source's rows are also in train"):
        estimate(logits, X, Y, TARGET, train=(np.vstack([X[:50], TARGET]), [*Y[:50], *TARGET_Y]))
    coarse = np.sign(X)
    assert estimate(logits, coarse[:99], Y[:99], coarse, train=(coarse[99:], Y[99:]), method="doc")


def test_a_source_that_the_model_memorised_gets_no_narrow_bound():
    from sklearn.ensemble import RandomForestClassifier

    generator = np.random.default_rng(1)
    rows = generator.normal(size=(900, 10))
    labels = rows[:, 0] + generator.normal(0, 1.5, 900) > 0
    model = RandomForestClassifier(30, random_state=0).fit(rows[:300], labels[:300])
    seen, unseen = (
        estimate(model, rows[p], labels[p], rows[600:]) for p in (slice(300), slice(300, 600))
    )
    assert ("trained on" in seen.assumptions, seen.upper) == (True, 1)
    assert "Warning" not in unseen.assumptions
