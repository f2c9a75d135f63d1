"""Where no check model aligns, every table says so in place of a number."""

from studies import run_here, table, tiny

from shiftbound.pipeline.artifacts import NOT_ALIGNED


def test_the_analyses_of_proxy_risk(tmp_path):
    proxy = {
        "network": "normalised",
        "width": 16,
        "depth": 2,
        "division": 1,
        "complex_division": None,
        "checkpoints": 2,
        "training": {"epochs": 2, "min_epoch_steps": 25, "entropy": 0},
        "search": {"alpha": 0, "training": {"epochs": 1}},
        "sweeps": {"divisions": [1], "second_level": [1]},
    }
    config = tiny(
        tmp_path,
        {"max_rows": 100, "pairs": [["sklearn", "sklearn_random"]]},
        analyses=["proxy_risk", "division", "early_stopping"],
        proxy=proxy,
    )
    run_here(config, report=True)
    rows = table(config, "proxy_risk").set_index("method")
    assert rows.estimate["proxy_risk"].isna().all()
    assert (rows.jensen_shannon["proxy_risk"] > 0.35).all()
    assert rows.estimate[["ben_david", "confidence_score"]].notna().all()
    assert table(config, "chuang_table1").query("method == 'proxy_risk'").not_aligned.sum() == 2
    for name in ("chuang_table2", "division_regret", "early_stopping_regret"):
        assert (table(config, name).note == NOT_ALIGNED).all()
    claims = table(config, "claims")
    assert claims[claims.claim.str.contains("error of proxy risk")].measured.isna().all()
    assert f"(dann): {NOT_ALIGNED}" in (tmp_path / "tiny/report.html").read_text()


def test_the_estimator(tmp_path):
    config = tiny(
        tmp_path,
        {"max_rows": 400, "pairs": [["mnist", "sklearn"]]},
        analyses=["estimates"],
        estimators=["proxy_risk", "atc"],
    )
    run_here(config, report=True)
    rows, board = (table(config, name).set_index("method") for name in ("estimates", "leaderboard"))
    assert rows.estimate.isna().to_dict() == {"atc": False, "proxy_risk": True}
    assert rows.note["proxy_risk"] == NOT_ALIGNED
    assert board.query("family == 'all'").not_aligned.to_dict() == {"atc": 0, "proxy_risk": 1}
