"""What the bounds' tables promise, in whole studies."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import run_here, table, tiny

from shiftbound.bounds.concentration import hoeffding
from shiftbound.pipeline.analyses.bounds.tables import TERMS
from shiftbound.pipeline.workflow import load_features

CERTIFICATES = ["certificate", "direct_certificate", "test_set_certificate"]


def own_tables(folder, frames, pair, **changes):
    files = {name: str(folder / f"{name}.csv") for name in frames}
    for name, frame in frames.items():
        frame.to_csv(files[name], index=False)
    config = tiny(folder, analyses=["bounds"], training={"epochs": 30}, gibbs={"draws": 100})
    return config | {"datasets": {"mine": {"files": files, "pairs": [pair]}}} | changes


def bounds_of(config):
    run_here(config, report=True, figures=False)
    return table(config, "bounds")


def separable(rows, seed):
    inputs = np.random.default_rng(seed).normal(size=(rows, 3))
    inputs[:, 0] += 3 * np.sign(inputs[:, 0])
    return pd.DataFrame(inputs).add_prefix("f").assign(label=(inputs[:, 0] > 0) * 1)


def test_dead_critics_leave_every_bound_above_the_risk(tmp_path):
    dead = {"epochs": 1, "learning_rate": 1e-12}
    critics = dict.fromkeys(("dependent_training", "independent_training", "scores_training"), dead)
    config = tiny(
        tmp_path,
        {"max_rows": 600, "pairs": [["sklearn", "sklearn_rotated"]]},
        analyses=["bounds", "divergences"],
        training={"epochs": 20},
        divergence={"monte_carlo_draws": 6, "held_out": False, **critics},
    )
    rows = bounds_of(config).set_index(["theorem", "divergence_kind"])
    from_critics = rows.bound - rows.divergence + rows.critic_divergence
    assert (from_critics < rows.target_risk).any()
    assert (rows.bound - rows.complexity - rows.hoeffding >= rows.target_risk - 1e-9).all()
    assert rows.bound.tolist() == pytest.approx(rows[TERMS].sum(axis=1).tolist())
    assert rows.hoeffding["thm2", "dependent"] == pytest.approx(hoeffding(6, 0.025))

    gaps = rows.certified_divergence
    assert gaps["thm2", "independent"] >= max(gaps["thm2", "dependent"], gaps["thm6", "dependent"])
    gaps = table(config, "divergences").set_index("kind").divergence
    assert gaps["independent"] >= gaps["dependent"] > 0
    assert {"scores"} < set(gaps.index)
    assert (rows.test_set_certificate - rows.target_risk).between(0, 0.08).all()


def test_copies_of_rows_with_coin_flip_labels_get_no_certificate(tmp_path):
    generator = np.random.default_rng(0)
    distinct = pd.DataFrame(generator.normal(size=(30, 60))).add_prefix("f")
    copies = pd.concat([distinct.assign(label=generator.integers(2, size=30))] * 20)
    config = own_tables(tmp_path, {"a": copies}, ["a", "a"])
    rows = bounds_of(config)
    assert (rows.target_risk < 0.05).all()
    assert rows[CERTIFICATES].isna().all(axis=None)
    assert rows.note.str.contains("every target row repeats a source row").all()
    assert "every target row repeats" in (tmp_path / "tiny/report.html").read_text()


def test_rows_that_two_files_share_count_as_mistakes_unless_declared_chance(tmp_path):
    source = separable(200, 0)
    frames = {"a": source, "b": pd.concat([source[:120], separable(80, 1)])}
    wary = bounds_of(own_tables(tmp_path, frames, ["a", "b"]))
    shared = int(wary.note[0].split()[0])
    assert 15 < shared < 45  # about half of the 60 that the target's half takes from the source
    assert wary.test_set_certificate[0] == pytest.approx(
        stats.beta.ppf(0.95, shared + 1, 100 - shared)
    )
    assert (wary[CERTIFICATES] > shared / 100).all(axis=None)

    trusting = bounds_of(
        own_tables(tmp_path, frames, ["a", "b"], bounds={"repeats_are_chance": True})
    )
    assert trusting.test_set_certificate[0] == pytest.approx(1 - 0.05 ** (1 / 100))
    assert trusting.bound.tolist() == wary.bound.tolist()


def test_rows_in_groups_get_a_bound_but_no_certificate(tmp_path):
    config = own_tables(
        tmp_path, {"a": separable(80, 0).assign(patient=np.arange(80) // 4)}, ["a", "a"]
    )
    config["datasets"]["mine"]["group_column"] = "patient"
    rows = bounds_of(config)
    assert rows.bound.notna().all()
    assert rows[CERTIFICATES].isna().all(axis=None)


def test_a_sweep_shares_delta_and_has_no_test_set_certificate(tmp_path):
    sweep = [{"prior_sd": 0.01, "dampings": [0.1, 0]}, {"prior_sd": 0.02, "dampings": [0]}]
    dann = {"sweep": sweep, "training": {"epochs": 1}}
    rows = bounds_of(tiny(tmp_path, analyses=["dann"], models=["mlp"], dann=dann))
    # Three settings, each trained by DANN and as the control.
    assert (set(rows.delta), set(rows.draws_delta.round(9))) == ({0.025}, {round(0.05 / 6, 9)})
    assert rows.test_set_certificate.isna().all()
    assert rows.note.str.contains("trained on the target").all()
    gaps = rows.pivot_table("divergence", ["prior_sd", "damping"], "divergence_kind")
    assert (gaps.restricted_independent >= gaps.restricted_dependent).all()


def test_the_vocabulary_is_counted_on_rows_that_no_sample_has(tmp_path):
    """Each review has a word of its own, so a column in use betrays a row that was counted."""
    for domain in ("books", "dvd", "electronics", "kitchen"):
        (folder := tmp_path / "data/processed_acl" / domain).mkdir(parents=True)
        for label in ("negative", "positive"):
            lines = [f"{domain}{label}{n}:1 {label}:{n + 1} #label#:{label}\n" for n in range(20)]
            (folder / f"{label}.review").write_text("".join(lines))

    def study(**settings):
        amazon = {"pairs": [["books", "dvd"]], "vocabulary_size": 500, **settings}
        config = tiny(tmp_path, analyses=["bounds"], data_dir=str(tmp_path / "data"))
        config |= {"datasets": {"amazon": amazon}}
        rows = bounds_of(config)
        inputs = load_features(config, "amazon")["dvd"][0]
        return rows, len(inputs), int(inputs[:, :-1].any(0).sum())

    rows, count, columns_in_use = study()
    assert (count, columns_in_use) == (36, 2)
    assert rows[CERTIFICATES].notna().all(axis=None)
    rows, count, columns_in_use = study(vocabulary_share=0)
    assert (count, columns_in_use) == (40, 42)
    assert rows[CERTIFICATES].isna().all(axis=None)
    assert rows.note.str.contains("the vocabulary was counted on the target").all()
