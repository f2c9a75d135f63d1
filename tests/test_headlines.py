"""The figures of the README and of the reproduction recompute from committed tables."""

import json
import re

import drift_gain
import numpy as np
import pandas as pd
import pytest
from studies import ROOT
from typer.testing import CliRunner

from shiftbound.cli import app
from shiftbound.pipeline.analyses.divergences.tables import PUBLISHED
from shiftbound.pipeline.analyses.table_shifts.report import means_over_datasets
from shiftbound.pipeline.claims.ledger import ledger
from shiftbound.rendering.table import read_csv

REFERENCE = ROOT / "results/reference"


def assert_says(page, *texts):
    """Pages write .25 for 0.25."""
    words = " ".join((ROOT / page).read_text().split())
    assert [text for text in texts if re.sub(r"\b0\.", ".", text) not in words] == []


def test_the_estimators():
    cases = pd.read_csv(REFERENCE / "leaderboard/tables/table_cases.csv")
    board = means_over_datasets(cases.query("family == 'held_out'")).set_index(["kind", "method"])
    error, natural = board.error, board.loc["natural", "auto"]
    left_out = drift_gain.left_out(pd.read_csv(drift_gain.RESULTS)).query("family == 'held_out'")
    assert error["natural"].idxmin() == "cbpe"
    assert_says(
        "README.md",
        f"of {natural.datasets} tables",
        f"off by {natural.error:.3f}, level with",
        f"(`cbpe`, {error['natural', 'cbpe']:.3f})",
        "{auto:.3f} (`cbpe`, {cbpe:.3f})".format(**error["broken_column"]),
        "{auto:.3f} ({cbpe:.3f})".format(**error["label_shift"]),
        f"covers {left_out.coverage.mean():.0%}",
    )
    assert_says(
        "docs/benchmarks.md",
        f"**{left_out.coverage.mean():.0%}**, at a mean distance of {left_out.distance.mean():.3f}",
    )
    methods = ["auto", "cot", "atc", "cbpe", "pape", "importance_weighting", "label_shift_em"]
    for kind, auto in board.xs("auto", level="method").iterrows():
        errors = " | ".join(f"{error[kind, method]:.3f}" for method in methods)
        assert_says("docs/benchmarks.md", f"{errors} | {auto.coverage:.0%} | {auto.distance:.3f} |")


def test_the_bounds():
    rows = pd.read_csv(REFERENCE / "bounds/tables/bounds.csv")
    ours, theirs = (rows[rows.theorem == name] for name in ("cor1", "thm6"))
    mild = [part.query("target_risk < 0.35") for part in (ours, theirs)]
    gaps = [(part.bound - part.target_risk).median() for part in mild]
    large = [part.query("target_risk >= 0.35").bound.to_numpy() for part in (ours, theirs)]
    assert (large[0] > large[1].clip(min=1)).all()
    assert_says(
        "README.md",
        f"the {len(mild[0])} of {len(ours)} pairs",
        f"median of {gaps[0]:.2f} above",
        f"lies {gaps[1]:.2f} above",
        f"the other {len(large[0])} ours is above 1, and the worse",
    )


def test_the_speed():
    cases = json.loads((ROOT / "benchmarks/results.json").read_text())
    ratios = {case["case"]: case["baseline_s"] / case["ours_float32_s"] for case in cases}
    assert_says(
        "README.md",
        f"study runs {ratios.pop('study'):.1f} times",
        f"stages run {min(ratios.values()):.1f} to {max(ratios.values()):.1f} times",
    )


def counts(claims):
    """Of numbers and of directions: reproduced, differs, inconclusive and not run."""
    table = pd.crosstab(claims.relation != "equals", claims.verdict)
    verdicts = ["reproduced", "differs", "inconclusive", "not run"]
    return table.reindex(columns=verdicts, fill_value=0).to_numpy().tolist()


def verdicts(study, paper):
    tables = {file.stem: read_csv(file) for file in REFERENCE.glob(f"{study}/tables/*.csv")}
    if "bounds" in tables and "critic_divergence" not in tables["bounds"]:
        tables["bounds"]["critic_divergence"] = tables["bounds"].divergence  # as in format 1
    return ledger(tables).tidy.query("paper == @paper")


def test_the_verdicts_on_chuang_et_al():
    claims = verdicts("chuang", "Chuang et al.")
    numbers, directions = counts(claims)
    assert_says(
        "README.md",
        f"{sum(numbers)} published numbers, {numbers[0]} are reproduced and {numbers[1]} differ",
        f"{sum(directions)} findings in words, {directions[0]} are reproduced and {directions[1]} ",
    )
    rows = [f"| {' | '.join(map(str, row))} |" for row in (numbers, directions)]
    errors = claims[claims.claim.str.startswith("Table 1: the error of proxy risk")]
    rows += [
        f"{row.measured:.3f} [{row.low:.3f}, {row.high:.3f}] | {row.published} | "
        + row.verdict.capitalize()
        for row in errors.itertuples()
    ]
    assert len(rows) == 6
    assert_says("docs/reproduction.md", *rows)


def test_no_verdict_rests_on_a_network_that_never_learned():
    sweeps = read_csv(REFERENCE / "chuang/tables/complexity.csv")
    assert (sweeps.source_error < 0.6 * sweeps.majority_error).all()


def test_the_verdicts_on_sicilia_et_al():
    claims = verdicts("workstation", "Sicilia et al.")
    assert set(claims.verdict) == {"inconclusive"}
    assert_says("README.md", f"their {len(claims)} claims")
    assert_says("docs/reproduction.md", f"all {len(claims)} are inconclusive")


def test_the_rankings_compare_critics_on_the_same_rows():
    rows = read_csv(REFERENCE / "workstation/tables/divergences.csv")
    rows = rows.query("kind == 'dependent' and evaluation == 'in_sample'")
    for family, published in PUBLISHED["dependent"].items():
        chosen = rows[rows.family.isin(PUBLISHED["dependent"] if family == "all" else [family])]
        parts = [chosen[chosen.critics == critics] for critics in ("paper", "guided")]
        paper, guided = (part.divergence.corr(part.error_gap, "spearman") for part in parts)
        assert len(parts[0]) == len(parts[1])
        text = f"| {len(parts[0])} | {paper:.2f} | {guided:.2f} | {published:.2f}"
        assert_says("docs/reproduction.md", text)


@pytest.mark.full
def test_the_readmes_commands_run_on_files_with_its_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readme, generator = (ROOT / "README.md").read_text(), np.random.default_rng(0)
    for name, columns in re.findall(r"\| `(\w+\.csv)` \| `(.*)` \|", readme):
        rows = pd.DataFrame(generator.normal(40, 10, (300, 2)), columns=["age", "income"])
        rows = rows.assign(prediction=rows.age > 40, label=rows.age + rows.income / 9 > 44.5)
        rows = rows.assign(region=generator.choice([*"NSW"], 300), week=np.arange(300) // 100)
        rows[columns.split(",")].to_csv(name, index=False)
    commands = re.findall(r"^\.venv/bin/shiftbound (\w+ labelled[^#\n]*)", readme, re.M)
    estimated, audited = (CliRunner().invoke(app, command.split()) for command in commands)
    assert estimated.exit_code == 0, estimated.output
    assert audited.exit_code not in (1, 2), audited.output
