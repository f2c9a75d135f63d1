import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shiftbound.pipeline.analyses.common import correlations
from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.analyses.common.regret import regret
from shiftbound.pipeline.analyses.common.titles import dataset_title, title
from shiftbound.pipeline.page import warnings
from shiftbound.rendering.page import Summary, render_page
from shiftbound.rendering.table import Table


def test_correlations_and_their_bootstrap_equal_scipys(monkeypatch):
    monkeypatch.setattr(correlations, "RESAMPLES", 50)
    generator = np.random.default_rng(1)
    x = generator.integers(6, size=40).astype(float)
    y, clusters = x**2 + generator.normal(0, 6, 40), np.arange(40) // 4
    found = correlations.correlate(x, y, clusters)
    assert found["spearman"] == pytest.approx(stats.spearmanr(x, y).statistic)
    assert found["pearson"] == pytest.approx(stats.pearsonr(x, y).statistic)
    draws = np.random.default_rng(0).multinomial(10, [0.1] * 10, 50)
    resampled = [
        stats.spearmanr(x.repeat(d[clusters]), y.repeat(d[clusters])).statistic for d in draws
    ]
    assert [found["spearman_low"], found["spearman_high"]] == pytest.approx(
        np.percentile(resampled, [2.5, 97.5])
    )
    assert (found["rows"], found["pairs"]) == (40, 10)


def test_an_undefined_correlation_says_why():
    found = correlations.correlate(np.ones(5), np.arange(5.0), np.arange(5))
    assert np.isnan(found["spearman"])
    assert "constant" in found["note"]


def test_a_missing_value_needs_a_note():
    with pytest.raises(ValueError, match="missing values"):
        Table("t", "", "", pd.DataFrame({"risk": [0.1, np.nan], "note": ["why", ""]}))
    frame = pd.DataFrame({"risk": [np.nan], "note": ["no labels"]})
    assert Table("t", "", "", frame, frame).cells == [["n/a", "no labels"]]


def test_users_text_stays_text():
    frame = pd.DataFrame({"name": ["=SUM(A1)", r"<b>50%_of|\input{x}"], "gap": [-0.5, 1.0]})
    table = Table("t", "Title", "Caption", frame, frame)
    csv, markdown, latex = (content.decode() for content in table.files().values())
    assert "'=SUM(A1),-0.5" in csv
    assert r"\<b\>50%\_of\|\\input{x}" in markdown
    assert r"\textless{}b\textgreater{}50\%\_of\textbar{}\textbackslash{}input\{x\}" in latex
    page = render_page("<i>", Summary(["<u>"], []), [table], [])
    assert not any(tag in page for tag in ("<b>", "<i>", "<u>"))


def test_a_model_that_did_not_learn_is_remarked():
    models = pd.DataFrame(
        {"dataset": "amazon", "model": ["mlp", "linear"], "source": "books", "state": "trained"}
    )
    (warning,) = warnings({"models": models.assign(learned=[False, True], source_error=[0.49, 0])})
    assert warning.startswith("mlp did not learn books in amazon: its source error reaches 0.49")


def test_regret_against_the_best_and_against_source_error():
    rows = pd.DataFrame(
        dict.fromkeys(RUN, "x")
        | {
            "epoch": [1, 2, 3],
            "disagreement": [0.2, 0.3, 0.4],
            "source_error": [0.1, 0, 0],
            "target_error": [0.3, 0.25, 0.45],
        }
    )
    table = regret("early_stopping", rows, "epoch", [])
    found = table.tidy.iloc[0]
    assert found[["by_proxy", "by_source", "best"]].tolist() == [1, 3, 2]
    assert found[["proxy_regret", "source_regret"]].tolist() == pytest.approx([0.05, 0.2])


def test_the_interval_of_a_mean_resamples_whole_clusters():
    values = np.random.default_rng(0).normal(size=200)
    low, high = correlations.mean_interval(values.repeat(9), np.arange(200).repeat(9))
    assert (low, high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval(), abs=0.02
    )
    assert np.isnan(correlations.mean_interval(values, np.arange(200) % 2)).all()


def test_a_dataset_is_named_only_beside_another_of_its_family():
    families = {"amazon_terms": "amazon", "digits": "digits", "mnist_small": "digits"}
    rows = pd.DataFrame({"dataset": families.keys(), "family": families.values()})
    titles = [dataset_title(dataset, rows) for dataset in families]
    assert titles == ["Amazon", "digits", "digits (MNIST small)"]


def test_a_title_is_no_config_key():
    keys = ["mnist_m_noisy", "office31", "discourse_a_mean", "my_dockets"]
    assert [*map(title, keys)] == ["MNIST-M noisy", "Office-31", "Discourse A mean", "My dockets"]
