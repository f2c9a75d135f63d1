"""The figures of the README and of the reproduction recompute from committed tables."""

import json
import re
from functools import cache

import drift_gain
import numpy as np
import pandas as pd
import pytest
from studies import ROOT
from typer.testing import CliRunner

from shiftbound.cli import app
from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.analyses.divergences.tables import PUBLISHED
from shiftbound.pipeline.analyses.table_shifts.report import means_over_datasets
from shiftbound.pipeline.claims import chuang, sicilia
from shiftbound.pipeline.claims.entries import entry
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


@cache
def tables(study):
    return {file.stem: read_csv(file) for file in REFERENCE.glob(f"{study}/tables/*.csv")}


def verdicts(by_name, paper):
    return pd.DataFrame(entry(claim, by_name) for claim in paper.claims())


def assert_counted(claims):
    numbers, directions = counts(claims)
    assert_says(
        "README.md",
        f"{sum(numbers)} published numbers, {numbers[0]} are reproduced and {numbers[1]} differ",
        f"{sum(directions)} findings in words, {directions[0]} are reproduced and {directions[1]} ",
    )
    rows = (f"| {' | '.join(map(str, row))} |" for row in (numbers, directions))
    assert_says("docs/reproduction.md", *rows)


def test_the_verdicts_on_chuang_et_al():
    claims = verdicts(tables("chuang"), chuang)
    assert_counted(claims)
    errors = claims[claims.claim.str.startswith("Table 1: the error of proxy risk")]
    rows = [
        f"{row.measured:.3f} [{row.low:.3f}, {row.high:.3f}] | {row.published} | "
        + row.verdict.capitalize()
        for row in errors.itertuples()
    ]
    assert len(rows) == 4
    assert_says("docs/reproduction.md", *rows)


def test_no_verdict_rests_on_a_network_that_never_learned():
    sweeps = tables("chuang")["complexity"]
    assert (sweeps.source_error < 0.6 * sweeps.majority_error).all()


@pytest.fixture(scope="module")
def on_sicilia():
    return verdicts(tables("workstation"), sicilia)


def test_the_verdicts_on_sicilia_et_al(on_sicilia):
    assert_counted(on_sicilia)
    claims = on_sicilia.set_index("claim")
    rankings = tables("workstation")["rankings"].query("kind == 'scores'").set_index("family")
    for family in PUBLISHED["dependent"]:
        cells = [
            "{measured:.2f} [{low:.2f}, {high:.2f}] | {published:.2f}".format(
                **claims.loc[f"Table 1: Spearman of the {kind} with the error gap, {family}"]
            )
            for kind in ("dependent divergence", "independent divergence")
        ]
        ours = rankings.loc[family]
        row = f"| {ours.rows:,} | {' | '.join(cells)} | {ours.spearman:.2f} |"
        assert_says("docs/reproduction.md", row)
    pooled = claims.loc["Table 1: Spearman of the dependent divergence with the error gap, all"]
    assert_says("README.md", f"Spearman {pooled.measured:.2f}", f"published {pooled.published}")
    unscaled = float(re.search(r"scale the inputs: without that it is (\S+)", pooled.cause)[1])
    assert_says("README.md", f"PACS and Amazon unscaled we get {unscaled:.2f}")


def test_the_verdicts_on_sicilia_et_al_without_the_models_that_did_not_learn(on_sicilia):
    whole = tables("workstation")
    failed = pd.MultiIndex.from_frame(whole["models"].query("state == 'trained' and ~learned")[RUN])
    learned = {
        name: whole[name][~pd.MultiIndex.from_frame(whole[name][RUN]).isin(failed)]
        for name in ("divergences", "bounds", "adaptability", "dann")
    }
    claims = verdicts(whole | learned, sicilia)
    assert claims.verdict.tolist() == on_sicilia.verdict.tolist()
    discourse = claims[claims.claim.str.endswith("discourse")]
    assert_says(
        "docs/reproduction.md", "fall to {:.2f} and {:.2f}".format(*discourse.measured[::-1])
    )


def test_the_models_that_did_not_learn():
    models = tables("workstation")["models"].query("state == 'trained'")
    unscaled = models.learned[models.family.str.endswith("unscaled")]
    ranked = tables("workstation")["divergences"].query(
        "family == 'discourse' and kind == 'scores'"
    )
    discourse = models.merge(ranked[RUN]).learned
    assert_says(
        "docs/reproduction.md",
        f"{(~unscaled).sum()} of those {len(unscaled)} unscaled models",
        f"{(~discourse).sum()} of the {len(discourse)} models on discourse",
    )


def test_the_other_rankings():
    def pooled(study):
        rows = tables(study)["rankings"].query("family == 'all' and evaluation == 'in_sample'")
        return rows.set_index(["kind", "critics"]).spearman

    black_box, critics = pooled("workstation")["black_box", "none"], pooled("quick")["dependent"]
    assert_says("docs/reproduction.md", f"ranks the gap at {black_box:.2f}")
    assert_says(
        "docs/methods.md",
        "is {guided:.2f}, and the paper's critics' is {paper:.2f}".format(**critics),
    )


def test_the_whole_study_has_the_verdicts_of_its_part_and_few_that_are_inconclusive():
    whole, part = (tables(study)["claims"] for study in ("workstation", "chuang"))
    theirs = whole.paper == "Chuang et al."
    pd.testing.assert_frame_equal(whole[theirs], part[theirs])
    unsettled = whole.verdict.value_counts()
    assert unsettled["inconclusive"] <= 15
    assert_says(
        "docs/reproduction.md",
        f"Of the {len(whole)} claims, {unsettled['inconclusive']} are inconclusive and "
        f"{unsettled['not run']} are not run",
    )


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
