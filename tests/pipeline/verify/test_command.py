"""`shiftbound verify` on folders. Nothing here depends on the numbers in the quick reference."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from studies import ROOT, run_here, table, tiny
from typer.testing import CliRunner

from shiftbound.cli import app

RERUNS = Path(__file__).parent / "reruns"
"""The quick study in bfloat16 on one processor and in float32 on another, cut to the rows and
columns whose method was the same in both."""


def small_copy(folder, to):
    return shutil.copytree(folder, to, ignore=shutil.ignore_patterns("div*", "adapt*", "models*"))


@pytest.fixture
def study(tmp_path):
    small_copy(RERUNS / "bfloat16", tmp_path / "reference")
    return small_copy(RERUNS / "float32", tmp_path / "study")


def verify(*arguments):
    return CliRunner().invoke(app, ["verify", *map(str, arguments)])


def against_bfloat16(study):
    return verify(study, "--reference", study.with_name("reference"))


def edit(study, name, change):
    file = study / "tables" / f"{name}.csv"
    change(pd.read_csv(file)).to_csv(file, index=False)


def raised(rows, column, amount):
    chosen = (rows.dataset == "pixels") & (rows.target == "sklearn")
    return rows.assign(**{column: rows[column] + amount * chosen})


@pytest.mark.parametrize(
    "name", ["quick", "chuang", pytest.param("workstation", marks=pytest.mark.full)]
)
def test_each_reference_agrees_with_itself(name):
    done = verify(ROOT / "results/reference" / name)
    assert (done.exit_code, done.output.split(". ")[-1]) == (0, "Differences: 0.\n")


@pytest.mark.full
def test_a_fresh_study_with_several_splits_gets_verdicts_and_is_consistent(tmp_path):
    pairs = [["sklearn", f"sklearn{shift}"] for shift in ("", "_noisy", "_rotated")]
    config = tiny(tmp_path, {"pairs": pairs}, split_seeds=[0, 1, 2])
    digits = config["datasets"]["digits"] | {"analyses": ["bounds", "divergences", "comparisons"]}
    proxy = {"width": 4, "depth": 3, "division": 1, "complex_division": None, "checkpoints": 2}
    proxy |= {"training": {"epochs": 2}, "search": {"max_divergence": 1, "training": {"epochs": 1}}}
    proxy |= {"network": "normalised", "sweeps": {"divisions": [1, 2], "second_level": [1]}}
    analyses = ["proxy_risk", "division", "early_stopping", "embedding_terms"]
    config["datasets"] = {
        "digits": digits,
        "raw": digits | {"scale": False, "analyses": ["divergences"]},
        "invariant": digits | {"analyses": analyses, "pairs": pairs[1:2], "proxy": proxy},
    }
    run_here(config, report=True, figures=False)
    claims = table(config, "claims").query("verdict != 'not run'")
    assert len(claims) > 20 and (claims.low <= claims.high).mean() > 0.9
    rows = table(config, "table1").query("kind == 'dependent'").set_index("family").rows
    assert rows.to_dict() == {"all": 9, "digits": 9, "digits, unscaled": 9}
    done = verify(tmp_path / "tiny", "--reference", tmp_path / "tiny")
    assert done.exit_code == 0, done.output


def test_another_precision_and_order_of_rows_are_allowed(tmp_path):
    study = shutil.copytree(RERUNS / "float32", tmp_path / "study")
    edit(study, "bounds", lambda rows: rows[::-1])
    done = verify(study, "--reference", RERUNS / "bfloat16")
    assert (done.exit_code, done.output) == (0, "Compared 130 rows. Differences: 0.\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: raised(rows, "target_risk", 0.1), "target_risk is"),
        (lambda rows: raised(rows, "kl", float("nan")), "kl is nan"),
        (lambda rows: rows.query("target != 'sklearn'"), "this row is missing"),
        (lambda rows: pd.concat([rows, rows.query("target == 'sklearn'")]), "no such row"),
    ],
)
def test_a_row_that_differs_is_named(study, change, message):
    edit(study, "bounds", change)
    done = against_bfloat16(study)
    assert done.exit_code == 3
    assert any(
        all(part in line for part in ("bounds.csv", "dataset=pixels", "target=sklearn", message))
        for line in done.output.splitlines()
    )


def test_a_missing_table_or_column_differs(study):
    (study / "tables/estimates.csv").unlink()
    edit(study, "bounds", lambda rows: rows.drop(columns="kl"))
    done = against_bfloat16(study)
    assert done.exit_code == 3
    assert "estimates.csv is missing" in done.output and "lacks the columns kl" in done.output


def test_a_reference_that_contradicts_itself_is_named(study):
    shutil.copy(RERUNS / "bfloat16/tables/models.csv", study.with_name("reference") / "tables")
    edit(study.with_name("reference"), "models", lambda rows: raised(rows, "error_gap", 0.01))
    done = against_bfloat16(study)
    assert done.exit_code == 3 and "the reference's models.csv" in done.output


def test_other_data_are_reported_apart_from_other_results(study):
    def other(column):
        return lambda t: t.assign(**{column: t[column].mask(t.dataset == "pixels", "changed")})

    edit(study, "data", other("digest"))
    assert against_bfloat16(study).exit_code == 0  # other files, but the same rows
    edit(study, "data", other("rows_digest"))
    edit(study, "bounds", lambda rows: raised(rows, "target_risk", 0.5))
    done = against_bfloat16(study)
    assert done.exit_code == 4
    assert "pixels, mnist" in done.output and "Different results" not in done.output
    edit(study, "bounds", lambda rows: rows.assign(target_risk=2.0))
    done = against_bfloat16(study)
    assert done.exit_code == 3
    assert "Different data" in done.output and "dataset=pixels" not in done.output


def test_bad_input_names_its_cause(study):
    done = verify(study)
    assert done.exit_code == 2 and "no reference for 'study'" in done.output
    done = verify("nowhere/quick")
    assert done.exit_code == 2 and "Run the study first" in done.output
    edit(study, "bounds", lambda rows: rows.assign(kl="much"))
    done = against_bfloat16(study)
    assert done.exit_code == 2 and "text in the column kl" in done.output
