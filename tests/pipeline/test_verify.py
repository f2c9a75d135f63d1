import shutil

import pandas as pd
import pytest
from studies import ROOT
from typer.testing import CliRunner

from shiftbound.cli import app
from shiftbound.pipeline.artifacts import NOT_ALIGNED


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(ROOT / "results/reference/quick", tmp_path / "results/quick")


def verify(*arguments):
    return CliRunner().invoke(app, ["verify", *map(str, arguments)])


def edit(study, name, change):
    file = study / "tables" / f"{name}.csv"
    change(pd.read_csv(file)).to_csv(file, index=False)


def raised(table, column, amount):
    rows = (table.dataset == "pixels") & (table.target == "sklearn") & (table.theorem == "thm6")
    return table.assign(**{column: table[column] + amount * rows})


@pytest.mark.parametrize("name", ["quick", "workstation"])
def test_each_reference_agrees_with_itself(name):
    done = verify(ROOT / "results/reference" / name)
    assert (done.exit_code, done.output.split(". ")[-1]) == (0, "Differences: 0.\n")


def test_rounding_and_the_order_of_rows_are_allowed(study):
    edit(study, "bounds", lambda table: raised(table, "target_risk", 0.01)[::-1])
    assert verify().exit_code == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: raised(table, "target_risk", 0.1), "target_risk is"),
        (lambda table: raised(table, "m", 1), "m is"),
        (lambda table: raised(table, "bound", float("nan")), "bound is nan"),
        (lambda table: table.query("target != 'sklearn'"), "this row is missing"),
        (lambda table: pd.concat([table, table.query("target == 'sklearn'")]), "no such row"),
    ],
)
def test_a_row_that_differs_is_named(study, change, message):
    edit(study, "bounds", change)
    done = verify()
    assert done.exit_code == 3
    assert any(
        all(part in line for part in ("bounds.csv", "dataset=pixels", "target=sklearn", message))
        for line in done.output.splitlines()
    )


@pytest.mark.parametrize(
    ("method", "changes", "exit_code"),
    [
        # On the second pair and the last, no check model aligns and there is no number to move.
        ("proxy_risk", [0, 0, 0, 0.5, 0], 0),
        ("proxy_risk", [0.2] * 5, 3),
        ("proxy_risk", [0.5, 0, -0.5, 0, 0], 3),
        ("proxy_risk", [0, 0, 0, float("nan"), 0], 3),
        ("atc", [0, 0, 0, 0, 0.1], 3),
    ],
)
def test_only_an_adversarial_fit_may_stray_and_it_is_named(study, method, changes, exit_code):
    def moved(table):
        table.loc[table.method == method, "estimate"] += changes
        return table

    edit(study, "estimates", moved)
    done = verify()
    assert done.exit_code == exit_code
    assert f"method={method}: estimate is" in done.output


def test_a_check_model_may_align_in_one_study_only(study):
    def unaligned(table):
        first = table.query("method == 'proxy_risk'").estimate.first_valid_index()
        table.loc[first, ["estimate", "auroc", "note"]] = [None, None, NOT_ALIGNED]
        return table

    edit(study, "estimates", unaligned)
    done = verify()
    assert done.exit_code == 0
    assert f"in one of the two studies {NOT_ALIGNED}" in done.output


def test_a_pooled_row_is_named_by_its_family(study):
    edit(study, "leaderboard", lambda t: t.assign(error=t.error + 0.5 * (t.family == "digits")))
    assert "leaderboard.csv, family=digits method=auto: error is" in verify().output


def test_a_missing_table_or_column_differs(study):
    (study / "tables/estimates.csv").unlink()
    edit(study, "bounds", lambda table: table.drop(columns="kl"))
    done = verify(study)
    assert done.exit_code == 3
    assert "estimates.csv is missing" in done.output and "lacks the columns kl" in done.output


def test_other_data_are_reported_apart_from_other_results(study):
    def other(column):
        return lambda t: t.assign(**{column: t[column].mask(t.dataset == "pixels", "changed")})

    edit(study, "data", other("digest"))
    assert verify().exit_code == 0  # other files, but the same rows
    edit(study, "data", other("rows_digest"))
    edit(study, "bounds", lambda table: raised(table, "target_risk", 0.5))
    done = verify()
    assert done.exit_code == 4
    assert "pixels, mnist" in done.output and "Different results" not in done.output
    edit(study, "bounds", lambda table: table.assign(target_risk=2.0))
    done = verify()
    assert done.exit_code == 3
    assert "Different data" in done.output and "dataset=pixels" not in done.output


def test_bad_input_names_its_cause(study):
    done = verify(shutil.copytree(study, "mine"))
    assert done.exit_code == 2 and "no reference for 'mine'" in done.output
    assert verify("mine", "--reference", study).exit_code == 0
    done = verify("nowhere/quick")
    assert done.exit_code == 2 and "Run the study first" in done.output
