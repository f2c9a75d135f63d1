"""The library's front door, and the pitfalls that users of such tools report."""

import copy
import json
import random
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from synthetic import blobs
from torch import nn

from shiftbound import InputError, Predictions, estimate, estimate_from_predictions

(X, Y), (TARGET, _) = (
    (s.inputs.numpy(), s.labels.numpy())
    for s in (blobs(200, spread=0.8), blobs(150, seed=1, spread=0.8, shift=0.5))
)
NAMES = np.array(["pear", "Apple", "fig"])
MODEL = LogisticRegression().fit(X[:100], Y[:100])
SCORES, TARGET_SCORES = MODEL.predict_proba(X), MODEL.predict_proba(TARGET)
EXPECTED = estimate(MODEL, X, Y, TARGET)


def assert_same(found, expected=EXPECTED):
    assert (found.error, found.upper) == pytest.approx((expected.error, expected.upper), abs=1e-3)
    np.testing.assert_allclose(found.row_risk, expected.row_risk, atol=1e-2)


def as_module():
    layer = nn.Linear(6, 3)
    layer.weight.data, layer.bias.data = (
        torch.tensor(v).float() for v in (MODEL.coef_, MODEL.intercept_)
    )
    return nn.Sequential(nn.Dropout(), nn.BatchNorm1d(6, eps=1e-12), layer)


@pytest.mark.parametrize(
    "container",
    [np.array, pd.DataFrame, sparse.csr_matrix, sparse.coo_array, torch.tensor, np.ndarray.tolist],
)
@pytest.mark.parametrize(
    "model", [MODEL, MODEL.predict_proba, MODEL.decision_function, as_module()]
)
def test_any_model_on_any_container_gives_one_answer(model, container):
    assert_same(estimate(model, container(X), Y, container(TARGET)))


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series(Y, index=Y * 7),
        torch.tensor(Y),
        Y.astype(float),
        Y.astype(str),
        Y[:, None],
        Y.tolist(),
        pd.Categorical(Y),
    ],
)
def test_any_label_type_gives_one_answer(labels):
    assert_same(estimate(MODEL, X, labels, TARGET))


def test_string_labels_meet_the_right_columns():
    untidy = np.where(np.arange(200) % 2, NAMES[Y], np.char.add(np.char.upper(NAMES[Y]), " "))
    assert_same(estimate(LogisticRegression().fit(X[:100], NAMES[Y[:100]]), X, untidy, TARGET))
    assert_same(estimate(as_module(), X, NAMES[Y], TARGET, classes=NAMES))
    with pytest.raises(InputError, match="columns in another order"):
        estimate(as_module(), X, NAMES[Y], TARGET)
    source, target = (pd.DataFrame(scores, columns=NAMES) for scores in (SCORES, TARGET_SCORES))
    expected = estimate_from_predictions(SCORES, Y, TARGET_SCORES)
    assert_same(estimate_from_predictions(source, NAMES[Y], target[NAMES[::-1]]), expected)


def test_logits_are_not_taken_for_probabilities():
    logits = [MODEL.decision_function(rows) for rows in (X, TARGET)]
    assert_same(
        estimate_from_predictions(logits[0], Y, logits[1]),
        estimate_from_predictions(SCORES, Y, TARGET_SCORES),
    )


@pytest.mark.parametrize(
    "shape", [lambda p: p[:, 1], lambda p: p[:, 1:], lambda p: np.log(p[:, 1] / p[:, 0])]
)
def test_binary_outputs_of_every_shape(shape):
    model = LogisticRegression().fit(X[:100], Y[:100] == 1)
    found = estimate(lambda rows: shape(model.predict_proba(rows)), X, Y == 1, TARGET)
    assert_same(found, estimate(model, X, Y == 1, TARGET))


def test_the_decisions_actually_made_are_the_ones_assessed():
    cautious = FixedThresholdClassifier(LogisticRegression(), threshold=0.97).fit(
        X[:100], Y[:100] == 1
    )
    found = estimate(cautious, X, Y == 1, X)
    assert found.source_error == np.mean(cautious.predict(X) != (Y == 1)) > 0.2
    assert found.error == pytest.approx(found.source_error, abs=0.03)


@pytest.mark.parametrize(
    "model", [LinearSVC().fit(X, NAMES[Y]), lambda rows: NAMES[MODEL.predict(rows)]]
)
def test_a_model_without_probabilities(model):
    assert estimate(model, X, NAMES[Y], TARGET).error == pytest.approx(EXPECTED.error, abs=0.06)


@pytest.mark.parametrize("method", ["auto", "atc", "cott", "dis2"])
def test_a_sample_of_one_class_or_of_a_class_the_model_lacks(method):
    one = X[Y == 0], Y[Y == 0]
    found = estimate(MODEL, *one, one[0], method=method)
    assert found.source_error == np.mean(MODEL.predict(one[0]) != 0)
    assert found.error == pytest.approx(found.source_error, abs=0.15)
    two_classes = LogisticRegression().fit(X[Y < 2], Y[Y < 2])
    assert estimate(two_classes, X, Y, X, method=method).error > 0.25


def test_a_pipeline_on_a_table_with_gaps_words_and_reordered_columns():
    frame, labels = load_wine(return_X_y=True, as_frame=True)
    frame = frame.assign(
        cellar=np.where(labels == 0, "old", "new"), bottled=pd.Timestamp("2020-01-01")
    )
    frame.iloc[::9, 2] = np.nan
    numbers = make_pipeline(SimpleImputer(), StandardScaler()), [*frame.columns[:13]]
    model = make_pipeline(
        make_column_transformer(numbers, (OneHotEncoder(), ["cellar"])), LogisticRegression()
    )
    model.fit(frame[::3], labels[::3])
    ask = partial(estimate, model, frame[1::3], labels[1::3])
    assert ask(frame[2::3]).error < 0.08
    assert_same(ask(frame[2::3].iloc[:, ::-1].assign(label=labels)), ask(frame[2::3]))
    with pytest.raises(InputError, match=r"X_target lacks the source's columns \['hue'\]"):
        ask(frame.drop(columns="hue"))


def test_a_pipeline_on_raw_text():
    texts = [f"{word} item {index}" for index in range(40) for word in ("lovely", "awful")]
    labels = ["good", "bad"] * 40
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, labels)
    unknown = [f"{word} item {index}" for index in range(40) for word in ("superb", "dire")]
    assert (
        estimate(model, texts, labels, texts).error
        < 0.02
        < 0.2
        < estimate(model, texts, labels, unknown).error
    )


def with_value(array, row, value):
    changed = array.astype(object if value is None else array.dtype)
    changed[row] = value
    return changed


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"target": with_value(TARGET_SCORES, 7, np.nan)},
            "the target have no finite value in row 7",
        ),
        (
            {"target": with_value(TARGET_SCORES, 8, 0.9)},
            "the target in row 8 are not probabilities",
        ),
        ({"y_source": [None] * 200, "classes": range(3)}, "are all blank"),
        ({"y_source": Y[:-1]}, "different numbers of rows"),
        ({"y_source": np.eye(3)[Y]}, "one class per row"),
        ({"y_source": NAMES[Y % 2]}, "unclear which is which"),
        ({"classes": NAMES}, "No source label"),
        ({"source": SCORES[:5], "y_source": Y[:5]}, "5 rows in the source. At least 20"),
        ({"target": TARGET_SCORES[:0]}, "0 rows in the target"),
        ({"target": TARGET_SCORES[:, :2]}, "different numbers of columns"),
        (
            {"target": Predictions(TARGET_SCORES, features=TARGET)},
            "Only one of the source and the target has features",
        ),
        ({"method": "best"}, "Choose from: auto"),
        ({"method": "proxy_risk"}, "needs the rows' features"),
        ({"method": "gde"}, "needs at least 1 other_models"),
        ({"delta": 95}, "delta: got 95"),
        ({"target_labels": {150: 0}}, "is not a row's position"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        estimate_from_predictions(
            **{"source": SCORES, "y_source": Y, "target": TARGET_SCORES} | changes
        )


@pytest.mark.parametrize("method", ["auto", "dis2", "proxy_risk", "self_training"])
def test_nothing_of_the_users_changes(method):
    module, rows = as_module().train(), X.copy()
    module[0].eval()

    def state():
        generators = (
            random.getstate(),
            np.random.get_state()[1].tolist(),  # noqa: NPY002
            torch.get_rng_state().tolist(),
        )
        weights = {
            name: value.tolist() for name, value in copy.deepcopy(module.state_dict()).items()
        }
        return generators, weights, [part.training for part in module.modules()], rows.tolist()

    before = state()
    estimate(module, rows, Y, TARGET, method=method)
    assert state() == before


def test_the_result_prints_plots_and_converts():
    assert f"{EXPECTED.error:.1%}" in repr(EXPECTED).splitlines()[0]
    assert "train on the unlabelled rows that they score" in EXPECTED.assumptions
    assert "cannot be seen" in EXPECTED.assumptions
    assert json.loads(EXPECTED.to_json())["row_risk"] == EXPECTED.row_risk.tolist()
    widths = [bar.get_width() for bar in EXPECTED.plot(Figure().subplots()).patches]
    assert widths == [EXPECTED.source_error, EXPECTED.error, EXPECTED.upper]


def test_the_default_path_needs_neither_torch_nor_snakemake():
    code = (
        "import sys; sys.modules.update(torch=None, snakemake=None, ot=None, transformers=None);"
        "import shiftbound.cli; assert 'numpy' not in sys.modules; del sys.modules['torch'];"
        "shiftbound.estimate_from_predictions([.9, .2] * 20, [1, 0] * 20, [.6] * 20);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
