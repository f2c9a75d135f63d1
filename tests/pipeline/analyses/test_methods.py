"""The comparison of methods: its control, its intervals, and choosing without labels."""

import numpy as np
import pandas as pd
import pytest
from latex import compiled
from scipy import stats
from studies import ROOT, run_here, table, tables_of, tiny

from shiftbound._support.errors import InputError
from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.common.columns import RUN, method_names
from shiftbound.pipeline.analyses.dann import methods
from shiftbound.pipeline.analyses.dann.selection import choices
from shiftbound.pipeline.verify.comparison import compare
from shiftbound.pipeline.workflow import prepare
from shiftbound.rendering.table import read_csv
from shiftbound.settings.objectives import Objective, variants_of
from shiftbound.settings.validation import parse_config

MINE, ENTROPY = ROOT / "tests/own/mine.py", f"{ROOT}/examples/entropy.py:entropy"
CRITERIA = ["held_out_source_error", "label_free_terms", "atc", "auto"]


def study(folder, target="new.csv", **changes):
    swept = {"function": ENTROPY, "name": "Mine & co", "options": {"weight": [0.1, 3]}}
    files = {"old": folder / "old.csv", "new": folder / target}
    return {
        "study": "methods",
        "results_dir": folder / "results",
        "device": "cpu",
        "seeds": [1, 2, 3],
        "models": [f"{MINE}:network"],
        "analyses": ["dann", "estimates"],
        "estimators": ["atc", "auto"],
        "training": {"epochs": 4, "learning_rate": 0.3},
        "gibbs": {"draws": 5},
        "dann": {
            "objectives": [f"{MINE}:zero_penalty", swept],
            "sweep": [{"prior_sd": 0.01, "dampings": [0]}],
            "training": {"epochs": 6, "learning_rate": 0.1},
        },
        "datasets": {"blobs": {"files": files, "label": "y", "pairs": [["old", "new"]]}},
    } | changes


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("methods"), np.random.default_rng(0)
    for name, shift in (("old", 0), ("new", 1.5)):
        labels = generator.integers(2, size=160)
        points = generator.normal(size=(160, 2)) + 2 * labels[:, None] + [shift, 0]
        rows = pd.DataFrame(points, columns=["a", "b"]).assign(y=labels)
        rows.to_csv(folder / f"{name}.csv", index=False)
    rows.drop(columns="y").to_csv(folder / "unlabelled.csv", index=False)
    run_here(study(folder), report=True, figures=False)
    return folder


def test_a_penalty_of_zero_is_exactly_the_control(folder):
    rows = table(study(folder), "methods").set_index("label")
    zero = rows.loc["zero penalty"]
    assert zero["mean"] == rows.loc["no penalty", "mean"]
    assert zero[["difference", "difference_low", "difference_high"]].tolist() == [0, 0, 0]
    assert rows.loc["Mine & co, weight=3", "difference"] != 0


def test_intervals_are_students_and_differences_are_paired(folder):
    runs = table(study(folder), "adapted").sort_values("seed")
    mine, control = (
        runs.query(which).target_risk for which in ("swept == 'weight=3'", "method == 'no_penalty'")
    )
    row = table(study(folder), "methods").set_index("label").loc["Mine & co, weight=3"]
    alone, paired = stats.ttest_1samp(mine, 0), stats.ttest_rel(mine, control)
    assert [row.low, row.high] == pytest.approx(alone.confidence_interval())
    assert [row.difference_low, row.difference_high] == pytest.approx(paired.confidence_interval())


def test_the_tables_are_fit_for_a_paper(folder, tmp_path):
    written, rows = tables_of(study(folder)), table(study(folder), "methods")
    lowest = rows.label[rows["mean"].round(3) == rows["mean"].round(3).min()]
    bold = [line for line in written["methods.tex"].splitlines() if "textbf" in line]
    assert [line.partition(" & ")[0] for line in bold] == [*lowest.str.replace("&", r"\&")]
    assert ".py" not in written["methods.tex"].partition("\n")[2]
    html = (folder / "results/methods/report.html").read_text()
    assert html.index("best adaptation") < html.index("table-methods") < html.index("Contents")
    assert compiled(tmp_path, *(text for name, text in written.items() if name.endswith(".tex")))


def test_the_tables_agree_with_each_other(folder):
    assert compare(folder / "results/methods", folder / "results/methods").other_results == []


def test_many_pairs_that_datasets_do_not_share_are_rows():
    bounds = read_csv(ROOT / "results/reference/workstation/tables/bounds.csv")
    many = methods.table({BoundRow: bounds})
    few = methods.table({BoundRow: bounds.query("dataset == 'amazon_terms'")})
    assert many.header == ["dataset", "model", "pair", "method", "risk"]
    assert len(many.cells) == len(many.tidy) and all(map(all, many.cells))
    risk = few.cells[0][few.header.index("books to kitchen")]
    assert ["amazon_terms", "linear", "books to kitchen", "source only", risk] in many.cells


def test_each_criterion_picks_its_lowest_value(folder):
    runs, picks = (table(study(folder), name) for name in ("adapted", "selection"))
    assert set(picks.sweep) == {"Mine & co", "all methods"}
    assert picks.regret.max() > 0
    for row in picks.query("criterion != 'at_random'").itertuples():
        sweep = runs[(runs.seed == row.seed) & ((runs.method == row.sweep) | ("all" in row.sweep))]
        picked = sweep[sweep[row.criterion] == sweep[row.criterion].min()]
        assert row.regret == pytest.approx(picked.target_error.mean() - sweep.target_error.min())


def test_the_criteria_and_their_picks_are_the_same_without_target_labels(folder):
    blind = study(folder, "unlabelled.csv", study="blind", seeds=[1])
    run_here(blind, report=True, figures=False)
    for name, columns in (("adapted", CRITERIA), ("selection", ["sweep", "criterion", "picked"])):
        with_labels = table(study(folder), name).query("seed == 1").reset_index()
        pd.testing.assert_frame_equal(table(blind, name)[columns], with_labels[columns])
    assert table(blind, "selection").regret.isna().all()
    assert "auto picks" in (folder / "results/blind/report.html").read_text()


def test_ties_share_the_regret_and_a_missing_value_is_never_picked():
    rows = pd.DataFrame(
        dict.fromkeys(RUN, "x")
        | {"method": "m", "swept": ["w=1", "w=2", "w=3"], "prior_sd": 1, "damping": 0}
        | {"target_error": [0.1, 0.2, 0.6], "tied": [1, 0, 0], "partly": [np.nan, 2, 1]}
        | {"never": np.nan}
    )
    found = choices(rows, ["tied", "partly", "never"]).query("sweep == 'm'")
    assert found.picked.fillna("").tolist() == ["m, w=2 or m, w=3", "m, w=3", "", "any"]
    assert found.regret.tolist() == pytest.approx([0.3, 0.5, np.nan, 0.2], nan_ok=True)


def test_a_new_value_in_a_sweep_trains_only_itself(tmp_path):
    def posteriors(weights):
        objectives = [{"function": "dann", "options": {"weight": weights}}]
        dann = {"objectives": objectives, "sweep": [{"prior_sd": 0.01, "dampings": [0]}]}
        tasks = prepare(tiny(tmp_path, analyses=["dann"], models=["mlp"], dann=dann)).tasks
        return {task.address for task in tasks if task.kind == "dann_posterior"}

    before, after = posteriors([1, 2]), posteriors([3, 2, 1])
    assert before < after and len(after) == 4


def test_a_sweep_is_every_combination_and_names_only_what_varies():
    options = {"rate": ["1e-3", 0.1], "sizes": [[8, 4]], "kind": ["a", "b"], "same": 1}
    variants = variants_of(2 * [Objective(function="f.py:g", options=options)])
    assert len(variants) == 4
    assert variants[0].options == {"rate": 0.001, "sizes": [8, 4], "kind": "a", "same": 1}
    assert variants[0].swept == "kind=a, rate=0.001"


def test_functions_of_one_name_keep_their_files():
    methods = ["a.py:loss", "dann", "b.py:loss", "c/d.py:mean_gap", "a.py:loss"]
    names = method_names(pd.DataFrame({"method": methods}))
    assert names.tolist() == ["a.py:loss", "DANN", "b.py:loss", "mean gap", "a.py:loss"]


@pytest.mark.parametrize(
    ("objectives", "message"),
    [
        ([{"function": "dann", "option": {}}], "objectives.0.option: .*Did you mean 'options'"),
        ([{"function": "dann", "options": {"width": 1}}], "only option of dann"),
        ([{"function": ENTROPY, "options": {"weight": []}}], "'weight' of .* has no values"),
        ([{"function": "dann", "name": "No penalty"}], "names a baseline"),
        ([{"function": each, "name": "A"} for each in ("dann", ENTROPY)], "two functions"),
        ([{"function": "missing.py:f"}], "there is no file missing.py"),
    ],
)
def test_a_bad_objective_is_refused_before_any_work(objectives, message, tmp_path):
    with pytest.raises(InputError, match=message):
        parse_config(tiny(tmp_path, dann={"objectives": objectives}))
