"""Wrong results that stay within each row's tolerance, and honest ones that move as much."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from studies import ROOT

from shiftbound.pipeline.analyses.common.columns import RUN
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.claims.ledger import ledger
from shiftbound.pipeline.verify import claims, rows
from shiftbound.pipeline.verify.comparison import compare_tables
from shiftbound.pipeline.verify.consistency import inconsistencies
from shiftbound.pipeline.verify.labels import number_columns
from shiftbound.rendering.table import read_csv

FORMAT_1 = Path(__file__).parent / "format1"
"""Some rows of the workstation study of commit 8c5af26."""
QUICK, BOUNDS, WORKSTATION = (
    ROOT / "results/reference" / name for name in ("quick", "bounds", "workstation")
)
REVERSED = {"reproduced": "differs", "differs": "reproduced"}


@cache
def _read(study, name):
    return read_csv(study / "tables" / f"{name}.csv")


def tables(*names, study=FORMAT_1):
    return {name: _read(study, name).copy() for name in ("data", *names)}


def differences(name, fresh, expected):
    return [line for line, is_stray in rows.changes(name, fresh, expected) if not is_stray]


def says(lines, *words):
    return any(all(word in line for word in words) for line in lines)


@pytest.mark.parametrize("study", [QUICK, FORMAT_1])
def test_every_bound_lower(study):
    found = tables("bounds", study=study)
    found["bounds"]["bound"] -= 0.19
    assert says(inconsistencies(found), "bounds.csv", "bound is", "its row gives")


def test_every_bound_and_its_divergence_lower():
    before = tables("bounds")["bounds"]
    lower = before.assign(bound=before.bound - 0.19, divergence=before.divergence - 0.19)
    assert says(differences("bounds", lower, before), "all rows: bound moved by -0.19")


@pytest.mark.parametrize("study", [QUICK, FORMAT_1])
def test_flatness_0(study):
    before = tables("bounds", study=study)["bounds"]
    flat = before.assign(flatness=0.0, bound=before.bound - before.flatness)
    assert says(differences("bounds", flat, before), "all rows: flatness equals 0")


def test_dann_changing_nothing():
    before = tables("dann")["dann"]
    idle = before.assign(
        target_error=before.target_error_before, divergence=before.divergence_before
    )
    found = differences("dann", idle, before)
    assert says(found, "target_error equals target_error_before")
    assert says(found, "divergence equals divergence_before")


def test_proxy_risk_equal_to_the_true_error():
    found = tables("proxy_risk", "chuang_table1")
    before = found["proxy_risk"].copy()
    found["proxy_risk"].loc[before.method == "proxy_risk", "estimate"] = before.target_error
    lines = differences("proxy_risk", found["proxy_risk"], before)
    assert says(lines, "method=proxy_risk", "estimate equals target_error")
    assert says(lines, "method=proxy_risk", "estimate moved by -0.05")
    assert says(inconsistencies(found), "chuang_table1.csv", "by proxy_risk.csv")


@pytest.mark.parametrize(
    ("name", "origin", "column", "change"),
    [
        ("chuang_table1", "proxy_risk", "pearson", -0.85),
        ("chuang_table1", "proxy_risk", "error", 0.001),
        ("chuang_table2", "error_detection", "f1_right", 0.001),
        ("table1", "divergences", "spearman", 0.005),
        ("leaderboard", "estimates", "error", -0.001),
        ("germain", "bounds", "target_risk", 0.001),
        ("division_regret", "complexity", "best_error", 0.001),
    ],
)
def test_a_summary_that_is_not_of_its_rows(name, origin, column, change):
    found = tables(name, origin)
    assert not [*inconsistencies(found)]
    found[name][column] += change
    assert says(inconsistencies(found), f"{name}.csv", f"{column} is", f"by {origin}.csv")


@pytest.mark.parametrize(
    ("name", "origin", "columns"),
    [
        ("methods", "adapted", "std low high difference difference_low difference_high"),
        ("leaderboard", "estimates", "error_low error_high not_aligned"),
        ("chuang_table1", "proxy_risk", "pearson_low pearson_high not_aligned"),
        ("table1", "rankings", "spearman_low spearman_high pearson_low pearson_high"),
        ("division_regret", "complexity", "proxy_regret source_regret"),
    ],
)
def test_an_interval_or_a_count_that_is_not_of_its_rows(name, origin, columns):
    found = tables(name, origin, study=WORKSTATION)
    assert not [*inconsistencies(found)]
    for column in columns.split():
        biased = found[name].assign(**{column: found[name][column] + 0.005})
        lines = inconsistencies(found | {name: biased})
        assert says(lines, f"{name}.csv", f"{column} is", f"by {origin}.csv")


@pytest.mark.parametrize(
    ("name", "column"), [("dann", "target_error_before"), ("adapted", "label_free_terms")]
)
def test_a_small_bias_in_a_single_run_of_dann(name, column):
    found = tables(name, "bounds", study=QUICK)
    found[name][column] += 0.025
    assert says(inconsistencies(found), f"{name}.csv", f"{column} is")


def test_a_narrower_interval_of_a_ranking():
    found = tables("rankings", "divergences", study=QUICK)
    found["rankings"]["spearman_low"] += 0.005
    assert says(inconsistencies(found), "rankings.csv", "spearman_low is", "by divergences.csv")


def test_a_choice_that_would_not_give_its_regret():
    found = tables("division_regret", "complexity")
    chosen = found["division_regret"]
    found["division_regret"] = chosen.assign(by_proxy=chosen.best)
    assert says(inconsistencies(found), "by_proxy=", "proxy_regret is", "but 0 by complexity.csv")


def test_a_wrong_best_error_whatever_the_choices():
    found = tables("division_regret", "complexity")
    found["division_regret"][["by_proxy", "by_source", "best", "best_error"]] += 100
    assert says(inconsistencies(found), "best_error is", "by complexity.csv")


def test_a_tiny_bias_in_any_number_of_a_bound():
    bounds = tables("bounds", study=BOUNDS)["bounds"].query("source == 'mnist'")[:8]
    assert not [*inconsistencies({"bounds": bounds})]
    for column in {*number_columns(bounds)} - {"critic_divergence"}:
        step = 1 if column in ("m", "draws") else 0.001
        biased = bounds.assign(**{column: bounds[column] + step})
        assert next(inconsistencies({"bounds": biased}), None), column


def test_a_bound_below_the_risk():
    bounds = tables("bounds", study=BOUNDS)["bounds"][:4]
    wrong = bounds.assign(target_risk=bounds.bound + 0.01)
    assert says(inconsistencies({"bounds": wrong}), "target_risk is above bound")


def test_a_small_bias_in_one_method_shows_through_noise_that_alone_passes():
    before = tables("estimates")["estimates"]
    noise = np.random.default_rng(0).normal(0, 0.012, len(before))
    rerun = before.assign(estimate=before.estimate + noise)
    assert differences("estimates", rerun, before) == []
    rerun["estimate"] += 0.02 * (before.method == "atc")
    found = differences("estimates", rerun, before)
    assert says(found, "method=atc: estimate moved by +0.0") and not says(found, "method=cot")


def test_a_small_bias_in_the_toy_problem_which_has_seeds_but_no_domains():
    before = _read(ROOT / "results/reference/chuang", "chuang_toy")
    biased = before.assign(objective=before.objective + 0.025)
    assert says(differences("chuang_toy", biased, before), "objective moved by +0.025")


@pytest.mark.parametrize("name", ["proxy_risk", "complexity", "error_detection"])
def test_another_seed_is_no_difference(name):
    table = tables(name)[name]
    seeds = sorted(table.seed.unique())[:2]
    first, second = (table[table.seed == seed].assign(seed=0) for seed in seeds)
    assert len(first) > 10 and differences(name, first, second) == []


def estimates(method, values):
    labels = dict.fromkeys(RUN, "x") | {"method": method, "note": ""}
    return pd.DataFrame(labels | {"target": [*"abcde"], "estimate": values})


@pytest.mark.parametrize(
    ("method", "changes", "differs"),
    [
        ("proxy_risk", [0, 0, 0, 0.5, 0], False),
        ("proxy_risk", [0.2] * 5, True),
        ("proxy_risk", [0.5, 0, -0.5, 0, 0], True),
        ("proxy_risk", [0, 0, 0, float("nan"), 0], True),
        ("atc", [0, 0, 0, 0, 0.1], True),
    ],
)
def test_only_an_unstable_fit_may_stray_and_it_is_named(method, changes, differs):
    before, now = estimates(method, 0.5), estimates(method, 0.5 + np.array(changes))
    found = dict(rows.changes("estimates", now, before))
    assert says(found, f"method={method}: estimate is")
    assert all(found.values()) != differs


def test_a_check_model_may_align_in_one_study_only():
    before, now = estimates("proxy_risk", 0.5), estimates("proxy_risk", 0.5)
    now.loc[0, ["estimate", "note"]] = [None, NOT_ALIGNED]
    ((line, is_stray),) = rows.changes("estimates", now, before)
    assert is_stray and line.endswith(f"in one of the two studies {NOT_ALIGNED}")


def test_every_verdict_reversed():
    before = tables("claims")["claims"]
    found = dict(claims.changes(before.replace({"verdict": REVERSED}), before))
    assert len(found) == before.verdict.isin(REVERSED).sum() > 0 and not any(found.values())


def test_a_verdict_or_interval_that_the_tables_do_not_give():
    found = tables("error_detection")
    honest = found["claims"] = ledger(found).tidy
    assert not [*claims.misjudged(found)]
    found["claims"] = honest.replace({"verdict": REVERSED})
    assert len([*claims.misjudged(found)]) == honest.verdict.isin(REVERSED).sum() > 0
    found["claims"] = honest.assign(measured=honest.measured + 0.001)
    assert len([*claims.misjudged(found)]) == honest.measured.count()


@pytest.mark.parametrize(
    ("low", "high", "verdict", "is_stray"),
    [
        (0.005, 0.03, "inconclusive", True),
        (-0.02, 0.005, "differs", False),
        (0.2, 0.22, "reproduced", False),
    ],
)
def test_a_close_verdict_may_change_but_not_reverse_or_move_far(low, high, verdict, is_stray):
    def claim(low, high, verdict):
        numbers = {"published": 0.01, "measured": (low + high) / 2, "low": low, "high": high}
        return pd.DataFrame([{"claim": "x", "verdict": verdict, "kind": "direction"} | numbers])

    ((_, found),) = claims.changes(claim(low, high, verdict), claim(0.011, 0.036, "reproduced"))
    assert found == is_stray


def test_each_claim_and_family_whose_own_data_match_is_compared():
    reference = tables("claims", "divergences", "table1")
    fresh = {name: table.copy() for name, table in reference.items()}
    fresh["data"].loc[fresh["data"].dataset == "pacs", ["digest", "rows_digest"]] = "other"
    fresh["claims"]["measured"] -= 0.9
    fresh["table1"]["spearman"] -= 0.9
    found = compare_tables(fresh, reference).other_results
    text = "Spearman of the dependent divergence with the error gap, "
    for family, is_compared in (("amazon", True), ("pacs+office_home", False), ("all", False)):
        assert says(found, text + family) == is_compared
        assert says(found, "table1.csv", f"family={family}") == is_compared
