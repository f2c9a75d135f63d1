"""The answer depends on the rows and the model, not on what holds them."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch
from evaluation.problem import (
    NAMES,
    TARGET,
    X,
    Y,
    assert_same,
    frame,
    logits,
    probabilities,
    sample,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from shiftbound import InputError, Monitor, Predictions, estimate, estimate_from_predictions

TRAIN = sample(150, 5)


def mixed(rows):
    return frame(rows).assign(side=np.where(rows[:, 0] > 0, "left", "right"))


def saved(source, target, names=NAMES, **options):
    sides = [Predictions(probabilities(r), features=f) for r, f in ((X, source), (TARGET, target))]
    return estimate_from_predictions(sides[0], names[Y], sides[1], classes=names, **options)


@pytest.fixture(scope="module")
def expected():
    return saved(mixed(X), mixed(TARGET))


CONTAINERS = st.sampled_from([pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
ORDERS = st.permutations([*"abcd", "side"])


@settings(max_examples=6)
@given(
    containers=st.tuples(CONTAINERS, CONTAINERS),
    orders=st.tuples(ORDERS, ORDERS),
    names=st.sampled_from([[7, 3, 5], ["z", "a", "A"], ["02", "10", "1"]]),
)
def test_container_column_order_and_spelling_change_nothing(expected, containers, orders, names):
    sides = [c(mixed(rows)[o]) for c, o, rows in zip(containers, orders, (X, TARGET), strict=True)]
    assert_same(saved(*sides, np.array(names)), expected)


def test_ids_and_times_are_set_aside_unless_named_as_features(expected):
    source, target = (
        mixed(rows).assign(order_id=start + np.arange(len(rows)), at=1.7e9 + 1e4 * start)
        for rows, start in ((X, 0), (TARGET, 1000))
    )
    found = saved(source, target)
    assert_same(found, expected)
    assert "Kept out of the features: order_id, at." in found.notes
    assert "order_id" in saved(source, target, features=["order_id"]).shift.columns


@pytest.mark.parametrize(
    "cells", [[b"a", b"\xff"], [{1}, {2}], ["a", [1]], [1j, 2j], [{"k": [1]}, {}]]
)
def test_no_kind_of_cell_stops_a_run(cells):
    sides = (frame(rows).assign(odd=cells * (len(rows) // 2)) for rows in (X, TARGET))
    assert "odd" in " ".join(saved(*sides, method="doc").notes)


@pytest.mark.parametrize(
    "holder",
    [
        lambda f: f.to_records(index=False),
        lambda f: f.to_dict("list"),
        lambda f: f.to_dict("records"),
    ],
)
def test_records_and_dictionaries_match_by_name(holder, expected):
    assert_same(saved(holder(mixed(X)), holder(mixed(TARGET).iloc[:, ::-1])), expected)


def test_a_column_may_be_absent_only_if_the_model_does_without_it():
    def model(rows):
        return probabilities(rows[[*"abcd"]])

    found = estimate(model, frame(X).assign(remark="seen"), Y, frame(TARGET))
    assert_same(found, estimate(model, frame(X), Y, frame(TARGET)))
    with pytest.raises(InputError, match=r"lacks the source's columns \['a'\]"):
        estimate(probabilities, frame(X).assign(e=1.0), Y, frame(TARGET).assign(e=1.0).iloc[:, 1:])


def network():
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(4, 16), nn.BatchNorm1d(16), nn.Dropout(), nn.Linear(16, 3))
    optimiser = torch.optim.Adam(net.parameters(), 0.05)
    for _ in range(30):
        optimiser.zero_grad()
        nn.functional.cross_entropy(net(torch.tensor(TRAIN[0])), torch.tensor(TRAIN[1])).backward()
        optimiser.step()
    return net


NET = network()


@pytest.fixture(scope="module")
def by_hand():
    """From the network's own scores and its last hidden layer."""
    net = copy.deepcopy(NET).eval()
    with torch.no_grad():
        sides = [Predictions(net(x), features=net[:3](x)) for x in map(torch.tensor, (X, TARGET))]
    return estimate_from_predictions(sides[0], Y, sides[1])


class Wrapped(nn.Module):
    def __init__(self, wrap):
        super().__init__()
        self.net, self.wrap = NET, wrap

    def forward(self, rows):
        return self.wrap(self.net(rows), rows)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda scores, rows: (scores, rows),
        lambda scores, rows: (scores.sum(), rows, scores),
        lambda scores, rows: {"hidden": rows[:, :3], "logits": scores},
    ],
)
def test_a_network_is_judged_on_its_last_hidden_layer(wrap, by_hand):
    assert_same(estimate(Wrapped(wrap), X, Y, TARGET), by_hand)


def test_loaders_are_read_in_their_datasets_order(by_hand):
    source, target = (
        TensorDataset(torch.tensor(rows), torch.tensor(labels))
        for rows, labels in ((X, Y), (TARGET, np.zeros(150)))
    )
    loader = DataLoader(source, 64, shuffle=True, drop_last=True)
    for labels in (Y, None):
        assert_same(estimate(NET, loader, labels, target), by_hand, 1e-3)


def test_a_network_takes_bool_and_nullable_columns_and_names_those_that_moved():
    source, target = (frame(rows).assign(d=rows[:, 3] > 0) for rows in (X, TARGET))
    found = estimate(NET, source.convert_dtypes(), Y, target)
    assert_same(found, estimate(NET, source.to_numpy(float), Y, target.to_numpy(float)))
    assert {"a", "b", "c"} <= {*found.shift.columns}


def test_threads_leave_the_model_as_it_was():
    before, rows = copy.deepcopy(NET.state_dict()), np.tile(TARGET, (20, 1))
    with ThreadPoolExecutor(4) as pool:
        errors = {*pool.map(lambda _: estimate(NET, X, Y, rows, method="doc").error, range(4))}
    torch.testing.assert_close(NET.state_dict(), before, rtol=0, atol=0)
    assert (len(errors), NET.training, NET[3]._forward_pre_hooks) == (1, True, {})


def test_boosters():
    xgboost, lightgbm = map(pytest.importorskip, ("xgboost", "lightgbm"))
    wrapper = xgboost.XGBClassifier(n_estimators=5, n_jobs=1).fit(*TRAIN)
    light = lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(*TRAIN)
    for model, booster in ((wrapper, wrapper.get_booster()), (light, light.booster_)):
        for each in (model, booster):
            found = estimate(each, X, NAMES[Y], TARGET, classes=NAMES, method="doc")
            assert found.source_error == np.mean(model.predict(X) != Y) < 0.5


@pytest.mark.parametrize("classes", [3, 4])
def test_one_against_one_and_one_against_all_scores(classes):
    rows, labels = np.vstack([X, TRAIN[0]]), np.concatenate([Y, TRAIN[1]])
    labels = np.where((classes > 3) & (rows[:, 0] > 1), 3, labels)
    pairs, each = (
        SVC(decision_function_shape=shape).fit(rows[200:], labels[200:]) for shape in ("ovo", "ovr")
    )
    found = [estimate(model, X, labels[:200], TARGET, method="ac") for model in (pairs, each)]
    assert_same(*found)
    rest = OneVsRestClassifier(LinearSVC()).fit(rows[200:], labels[200:])
    squashed = estimate(
        lambda x: 1 / (1 + np.exp(-rest.decision_function(x))), X, labels[:200], X, method="ac"
    )
    assert squashed.source_error == np.mean(rest.predict(X) != labels[:200])


def test_a_hugging_face_model_and_its_pipeline_agree():
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["[PAD]", "[UNK]", *"abcdefgh"]
    core = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="[PAD]")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=10, initializer_range=1.0, id2label={0: "POSITIVE", 1: "NEGATIVE"}, **sizes
    )
    model = transformers.BertForSequenceClassification(config).eval()
    texts = [" ".join(row) for row in np.random.default_rng(0).choice(words[2:], (60, 4))]
    tokens = tokenizer(texts, return_tensors="pt")
    labels = np.array(["positive", "negative"])[model(**tokens).logits.argmax(1)]
    labels[:6] = np.where(labels[:6] == "positive", "negative", "positive")
    pipeline = transformers.pipeline("text-classification", model, tokenizer=tokenizer)
    found = estimate(pipeline, texts, labels, texts)
    assert found.source_error == 0.1
    assert_same(estimate(model, tokens, labels, tokens), found, 1e-3)


def test_a_failing_model_is_bad_input():
    with pytest.raises(InputError, match="The model fails on X_source: NotFittedError"):
        estimate(SVC(), X, Y, TARGET)


def test_a_monitors_answer_does_not_depend_on_earlier_batches():
    monitor = Monitor(logits, X, Y)
    assert monitor.estimate(X[:50]).error < monitor.estimate(TARGET).error
    assert monitor.estimate(TARGET) == estimate(logits, X, Y, TARGET)


@pytest.mark.parametrize("labels", [Y, Y > 0, NAMES[Y].astype(str), NAMES[Y].astype(object)])
@pytest.mark.parametrize("held", [np.asarray, frame, np.ndarray.tolist, sparse.csr_array])
def test_a_model_that_is_asked_in_blocks_gives_the_same_answer(monkeypatch, held, labels):
    model = LogisticRegression().fit(held(X), labels)
    whole = estimate(model, held(X), labels, held(TARGET), method="doc")
    monkeypatch.setattr("shiftbound.evaluation.models.asking._BLOCK_ROWS", 64)
    in_blocks = estimate(model, held(X), labels, held(TARGET), method="doc")
    assert in_blocks.error == pytest.approx(whole.error)
    np.testing.assert_array_equal(in_blocks.decisions, whole.decisions)


def test_blocks_give_the_answer_of_the_whole(monkeypatch):
    whole = estimate(logits, X[:60], Y[:60], TARGET, method="ac")
    monkeypatch.setattr("shiftbound.evaluation.assessor._BLOCK_ROWS", (60, 60))
    in_blocks = estimate(logits, X[:60], Y[:60], TARGET, method="ac")
    assert in_blocks.error == pytest.approx(whole.error)
    np.testing.assert_allclose(in_blocks.row_risk, whole.row_risk)
    found = estimate(logits, X, Y, TARGET)
    np.testing.assert_allclose(found.confusion.sum(), np.bincount(found.decisions), rtol=1e-4)
    assert (found.metrics["accuracy"], found.source_rows) == (
        pytest.approx(1 - found.error, 1e-3),
        200,
    )
