import numpy as np
import pandas as pd
import pytest
from known_shifts import draw, target
from studies import run_here

from shiftbound._support.errors import InputError
from shiftbound.pipeline.analyses.table_shifts import report, tasks


def write_table(folder):
    parts = {"first": draw(1500, 0), "later": target("offset", 400)}
    frames = [
        pd.DataFrame(rows, columns=[*"abcdef"]).assign(domain=name, label=labels)
        for name, (rows, labels) in parts.items()
    ]
    (folder / "tables/mine").mkdir(parents=True)
    pd.concat(frames).to_parquet(folder / "tables/mine/blobs.parquet", index=False)
    return folder / "tables/mine/blobs.parquet"


def config(folder, estimators):
    folders = {"data_dir": str(folder), "results_dir": str(folder / "results")}
    return {"study": "board", "tables": "tables", "estimators": estimators} | folders


def test_a_folder_of_tables_gives_a_leaderboard_and_a_new_method_reruns_only_itself(tmp_path):
    write_table(tmp_path)
    run_here(config(tmp_path, ["cbpe"]))
    stored = run_here(config(tmp_path, ["cbpe", "auto"]), report=True, figures=False)
    assert (stored["estimate_cases"], stored["table_cases"]) == (1, 0)
    board = pd.read_csv(tmp_path / "results/board/tables/table_leaderboard.csv")
    errors = board.set_index(["family", "kind", "method"])["error"]["mine"]
    assert errors["natural", "auto"] < 0.07 and errors["natural", "cbpe"] > 0.2
    assert errors["none"].max() < 0.05


def test_a_method_that_cannot_align_the_domains_leaves_a_counted_blank(tmp_path):
    write_table(tmp_path)
    (tmp_path / "mine.py").write_text(
        "from shiftbound._support.errors import NotAligned\n\n"
        "def never(evidence, delta, seed):\n    raise NotAligned('too far')\n"
    )
    run_here(config(tmp_path, [f"{tmp_path}/mine.py:never"]), report=True, figures=False)
    board = pd.read_csv(tmp_path / "results/board/tables/table_leaderboard.csv")
    assert board["error"].isna().all() and (board["unanswered"] == 2).all()


def test_estimators_get_no_target_labels(tmp_path):
    cases = tasks.table_cases(write_table(tmp_path), "domain", "label", 0)
    arrays, _ = tasks.without_target_labels(cases).save()
    assert [name for name in arrays if "labels" in name] == ["source_labels"]
    assert len(cases.target_labels) == len(cases.kinds) == 7


def test_each_dataset_counts_once_and_seeds_are_no_shifts():
    cases = pd.DataFrame({"dataset": [*"aaab"], "estimate": [0.1, 0.1, 0.1, 0.5], "upper": 0.3})
    cases = cases.assign(family="f", kind="natural", method="m", target="t", target_error=0.2)
    cases = cases.assign(recall_error=np.nan, f1_error=np.nan, roc_auc_error=np.nan)
    (row,) = report.means_over_datasets(cases).itertuples()
    assert (row.error, row.distance, row.shifts) == pytest.approx((0.2, 0.1, 2))


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="must hold Parquet files"):
        run_here(config(tmp_path, ["auto"]))
