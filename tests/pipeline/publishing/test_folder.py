"""The study's folder never loses a file of the user's."""

import shutil
from pathlib import Path

import pytest
import yaml
from studies import run_here, snakemake, stored, table

import shiftbound
from shiftbound._support.errors import InputError
from shiftbound.pipeline.cache.store import Store
from shiftbound.pipeline.publishing.folder import StudyFolder
from shiftbound.pipeline.verify.comparison import compare
from shiftbound.pipeline.workflow import prepare

RELEASE = Path(__file__).parents[1] / "release_study"


def test_files_that_it_did_not_write_stop_the_run_before_any_job(finished, tmp_path):
    config, before = finished | {"study": "mine", "seeds": [1]}, stored(tmp_path / "results")
    mine = [
        tmp_path / "results/mine" / name
        for name in ("report.html", "tables/data.csv", "provenance.json")
    ]
    for file in mine:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("MINE")
    done = snakemake(config, tmp_path, "--forceall", check=False)
    assert done.returncode == 1
    assert all(f"{file}: shiftbound did not write it" in done.stderr for file in mine)
    assert [file.read_text() for file in mine] == ["MINE"] * 3
    assert stored(tmp_path / "results") == before


@pytest.mark.parametrize("name", ["tables/table1.tex", "provenance.json"])
def test_an_edited_file_is_not_overwritten(finished, tmp_path, name):
    file = tmp_path / "results/tiny" / name
    file.write_text(edited := file.read_text() + " ")
    with pytest.raises(InputError, match=f"{name}: it has been edited"):
        run_here(finished | {"seeds": [1]}, report=True)
    assert file.read_text() == edited


@pytest.mark.full
def test_an_edit_during_a_run_is_kept_too(finished, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from pathlib import Path\nfrom shiftbound.data.readers.packaged import read_sklearn\n\n"
        "def read(path, domain):\n"
        "    Path('results/tiny/tables/data.csv').write_text('MINE')\n"
        "    return read_sklearn(path, domain)\n"
    )
    digits = prepare(finished).tasks[0].files["path"].path
    reader = {"function": "mine.py:read", "path": str(digits), "modality": "pixels"}
    config = finished | {
        "datasets": {"own": {"reader": reader, "domains": ["a"], "pairs": [["a", "a"]]}}
    }
    file = tmp_path / "results/tiny/tables/data.csv"
    done = snakemake(config, tmp_path, "--", file, check=False)
    assert (done.returncode, file.read_text()) == (1, "MINE")
    assert "data.csv: it has been edited" in done.stderr
    assert "still those of an earlier run" in done.stderr


def test_what_the_config_no_longer_gives_goes_unless_it_was_edited(tmp_path):
    folder = StudyFolder(tmp_path / "study")
    folder.write(dict.fromkeys(["kept", "dropped", "edited"], b"ours"))
    (folder.path / "edited").write_text("mine")
    folder.keep_only({"kept"})
    assert {path.name for path in folder.path.glob("[!.]*")} == {"kept", "edited"}
    with pytest.raises(InputError, match="did not write it"):
        folder.write({"edited": b"ours"})


@pytest.fixture
def old(tmp_path):
    config = yaml.safe_load((RELEASE / "config.yaml").read_text())
    return config | {"results_dir": shutil.copytree(RELEASE / "stored", tmp_path / "results")}


def test_what_release_8c5af26_stored_opens(old):
    study = shiftbound.load_study(old["results_dir"] / "old")
    assert study.provenance["format"] == 1
    assert set(study.tables) == {"data", "estimates", "leaderboard", "models"}
    report = Store(old["results_dir"] / "cache").load(study.provenance["report"])
    assert (
        report.arrays["report.html"].tobytes()
        == (old["results_dir"] / "old/report.html").read_bytes()
    )
    assert "Mean absolute error" in report.values["summary"]
    with pytest.raises(InputError, match="Only the tables"):
        _ = study.models


def test_its_folder_reruns_to_the_same_columns_and_numbers(old):
    columns = {name: [*table(old, name)] for name in ("data", "estimates", "leaderboard", "models")}
    assert "because the data" not in prepare(old).explanation
    run_here(old, report=True)
    for name, earlier in columns.items():
        assert [column for column in table(old, name) if column in earlier] == earlier
    found = compare(old["results_dir"] / "old", RELEASE / "stored/old")
    assert (found.compared, found.other_data, found.other_results) == (4, [], [])
    assert shiftbound.load_study(old["results_dir"] / "old").provenance["format"] == 2


def test_an_edit_in_its_folder_is_told_by_its_cached_report(old):
    (old["results_dir"] / "old/tables/models.tex").write_text("mine")
    with pytest.raises(InputError, match=r"models\.tex: it has been edited"):
        prepare(old).begin()
