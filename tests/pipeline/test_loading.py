import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from sklearn.datasets import load_digits
from studies import ROOT, run_here, table

import shiftbound
from shiftbound.pipeline.publishing import export
from shiftbound.pipeline.workflow import prepare

MODEL = "digits/linear-sklearn-half0-split0-seed100"


@pytest.fixture
def study(finished, tmp_path):
    return shiftbound.load_study(tmp_path / "results/tiny")


def test_predictions_name_their_rows_and_give_the_tables_errors(study):
    rows, (errors,) = (
        study.predictions[f"{MODEL}-on-sklearn_noisy-half1"],
        study.tables["models"].itertuples(),
    )
    assert set(rows.domain) == {"sklearn_noisy"}
    assert rows.label.tolist() == load_digits().target[rows.row].astype(str).tolist()
    assert (rows.prediction != rows.label).mean() == pytest.approx(errors.target_error)
    assert set(rows.row).isdisjoint(study.predictions[f"{MODEL}-on-sklearn-half0"].row)


def test_a_model_on_its_features_gives_its_predictions(study):
    features, rows = (
        study.features["digits/sklearn"],
        study.predictions[f"{MODEL}-on-sklearn-half0"],
    )
    places = features.rows.reset_index().set_index("row")["index"][rows.row]
    with torch.no_grad():
        scores = study.models[MODEL](torch.from_numpy(features.inputs[places]))
    np.testing.assert_allclose(scores.softmax(1), rows.filter(like="probability_"), atol=1e-5)


def test_every_fit_keeps_its_training_curve(study):
    curve = study.curves[MODEL]
    assert curve.epoch.tolist() == [1, 2, 3, 4]
    assert curve.loss.is_monotonic_decreasing and curve.loss[0] == pytest.approx(
        np.log(10), abs=0.7
    )
    assert len(study.curves) == 4 and all(len(each) for each in study.curves.values())


def test_a_misspelt_name_gets_the_closest(study):
    with pytest.raises(KeyError, match="digits/sklearn"):
        study.features["digits/sklean"]


def test_an_exported_model_is_a_checkpoint_for_another_study(finished, study, tmp_path):
    planned = prepare(finished)
    planned.stamp(planned.output(f"models/{MODEL}"))
    export.export(str(planned.folder.path), f"models/{MODEL}")
    file = planned.folder.path / f"models/{MODEL}.safetensors"
    study.models[MODEL].load_state_dict(load_file(file))
    dataset = finished["datasets"]["digits"] | {"checkpoint": {"file": file}}
    again = finished | {"study": "again", "datasets": {"digits": dataset}}
    run_here(again, report=True, figures=False)
    assert table(again, "models").equals(table(finished, "models"))


def test_the_draws_of_a_posterior_give_its_gibbs_risk(finished, tmp_path):
    config = finished | {"analyses": ["bounds"], "divergence": {"monte_carlo_models": []}}
    run_here(config, report=True, figures=False)
    study = shiftbound.load_study(tmp_path / "results/tiny")
    rows = study.predictions[f"{MODEL}-posterior-on-sklearn_noisy-half1"]
    right = np.mean([row[f"probability_{row.label}"] for _, row in rows.iterrows()])
    assert 1 - right == pytest.approx(study.tables["bounds"].target_risk[0])


def test_an_analysis_of_the_users_own_takes_one_line(finished, tmp_path):
    config = finished | {"analyses": [f"{ROOT}/examples/confidence.py:ANALYSIS"]}
    assert "classifier" not in run_here(config, report=True)
    study = shiftbound.load_study(tmp_path / "results/tiny")
    top = study.predictions[f"{MODEL}-on-sklearn-half0"].filter(like="probability_").max(axis=1)
    assert study.tables["confidence"].set_index("side").confidence["source"] == pytest.approx(
        top.mean()
    )
