import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from scipy.special import expit
from typer.testing import CliRunner

import shiftbound
from shiftbound.cli import app
from shiftbound.commands import audit as command
from shiftbound.evaluation.audit import sheets
from shiftbound.evaluation.from_files import load
from shiftbound.evaluation.summing_up import sum_up

PASS, BAD_INPUT, FAIL, UNDECIDED = 0, 2, 3, 4
OUT, READ = Path("shiftbound_audit"), {}


def rows(count, seed):
    generator = np.random.default_rng(seed)
    size = generator.normal(size=count).round(3)
    chance = expit(2.5 * size).round(4)
    return pd.DataFrame(
        {
            "id": [f"{seed}-{number:04d}" for number in range(count)],
            "size": size,
            "remark": generator.choice(["=1+1", "café, 'naïve'"], count),
            "p_cat": 1 - chance,
            "p_dog": chance,
            "label": np.where(generator.random(count) < chance, "dog", "cat"),
        }
    ).set_axis(range(1, count + 1))


TARGET = rows(300, 2)
ERROR = np.mean((TARGET.p_dog > 0.5) != (TARGET.label == "dog"))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows(200, 1).to_csv("source.csv", index=False)
    TARGET.drop(columns="label").to_csv("target.csv", index=False)


@pytest.fixture(autouse=True)
def quicker(request, monkeypatch):
    """Most of a run goes into reading the same files, estimating and drawing the page."""

    def load_once(source, target, options):
        key = target.read_bytes()
        if key not in READ:
            loaded = load(source, target, options)
            READ[key] = loaded, sum_up(loaded.assessor, loaded.target, "ac", 0.05)
        monkeypatch.setattr(command, "sum_up", lambda *_: READ[key][1])
        return READ[key][0]

    if "whole_command" not in request.node.name:
        monkeypatch.setattr(command, "load", load_once)
        monkeypatch.setattr(command, "page", lambda *_: "")


def audit(*options, exits=UNDECIDED, goal=("--max-error", "0.3")):
    arguments = ["audit", "source.csv", "target.csv", "--json", *goal, *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert exits is None or result.exit_code == exits, result.output
    if result.exit_code == BAD_INPUT:
        return result.stderr
    return json.loads(result.stdout) | {"exit": result.exit_code}


def filled(path):
    sheet = pd.read_excel(path) if str(path).endswith("xlsx") else pd.read_csv(path)
    assert [*sheet.id] == [*TARGET.id[sheet.row]]
    return sheet.assign(label=TARGET.label[sheet.row].to_numpy())


def begun(*options, **more):
    """The first sheet's path, and its rows with their labels."""
    path = audit("--batch", "12", *options, **more)["sheet"]
    return path, filled(path)


@pytest.mark.parametrize(
    ("goal", "code", "verdict"),
    [
        (("--max-error", "0.3"), PASS, "pass"),
        (("--max-error", "0.05"), FAIL, "fail"),
        (("--min-recall", "cat=0.5"), PASS, "pass"),
        (("--width", "0"), PASS, "pass"),
    ],
)
def test_filling_sheets_leads_to_a_verdict(goal, code, verdict):
    asked = []
    while (found := audit(goal=goal, exits=None))["exit"] == UNDECIDED:
        assert found["verdict"] == "undecided" and found["more_labels"] > 0
        sheet = filled(found["sheet"])
        sheet.to_csv(found["sheet"], index=False)
        asked += [*sheet.row]
    assert (found["exit"], found["verdict"], found["sheet"]) == (code, verdict, None)
    assert found["labelled"] == len(asked) == len({*asked})
    assert found["interval"][0] <= ERROR <= found["interval"][1]
    assert found["positive"] == ("cat" if "recall" in goal[0] else "dog")
    Path("target.csv").unlink()
    stored = shiftbound.stored_intervals(OUT / "audit.json")
    assert {name: [*ends] for name, ends in stored.items()} == found["intervals"]


def test_groups_are_refused_since_the_interval_is_for_the_whole():
    assert "No such option" in audit("--by", "week", exits=BAD_INPUT)


def test_a_rerun_changes_nothing_and_the_sheet_hides_the_models_answer():
    first = audit(goal=(), exits=PASS)
    before = {path: path.read_bytes() for path in OUT.iterdir()}
    assert audit(goal=(), exits=PASS) == first and first["verdict"] is None
    assert {path: path.read_bytes() for path in OUT.iterdir()} == before
    sheet = pd.read_csv(first["sheet"])
    assert [*sheet] == ["row", "label", "id", "size", "remark"]
    assert {*sheet.remark} == {"'=1+1", "café, 'naïve'"}


def test_what_a_spreadsheet_does_to_a_sheet_changes_no_result():
    path, sheet = begun()
    sheet.to_csv(path, index=False)
    plain = audit("--batch", "12")
    edited = sheet.sort_values("size").assign(Notes="hm; unsure", row=lambda s: s.row * 1.0)
    edited = edited.assign(label=edited.label.str.upper() + " ").rename(columns={"label": "Label"})
    edited.iloc[:, ::-1].to_csv(path, index=False, sep=";", decimal=",", encoding="cp1252")
    written = Path(path).read_bytes()
    assert audit("--batch", "12") == plain and plain["labelled"] == 12
    assert Path(path).read_bytes() == written


def test_a_sheet_may_be_saved_as_a_workbook_beside_the_blank_one():
    path, sheet = begun()
    sheet.to_excel(OUT / "labels-1.xlsx", index=False)
    (OUT / "labels-1.ods").touch()
    found = audit()
    assert found["labelled"] == 12 and "Not read: labels-1.ods" in found["notes"][0]
    sheet.assign(label="cat").to_csv(path, index=False)
    assert "Make them agree" in audit(exits=BAD_INPUT)


def test_a_workbook_holds_text_and_a_menu_of_classes():
    path, sheet = begun("--format", "xlsx")
    book = openpyxl.load_workbook(path)
    assert {cell.data_type for cell in book.active["E"]} == {"s"}
    assert [cell.value for cell in book["classes"]["A"]] == ["cat", "dog", "skip"]
    for cell, label in zip(book.active["B"][1:], sheet.label, strict=True):
        cell.value = label
    book.save(path)
    assert audit("--format", "xlsx")["labelled"] == 12


def test_labels_outlive_their_sheet_and_a_skip_takes_one_back():
    path, sheet = begun()
    sheet.to_csv(path, index=False)
    whole = audit()["interval"]
    sheet.assign(label="").to_csv(path, index=False)
    assert audit()["interval"] == whole
    Path(path).unlink()
    assert audit()["interval"] == whole
    sheet.assign(label=["Skip", "?", *sheet.label[2:]]).to_csv(path, index=False)
    found = audit()
    assert found["labelled"] == 10 and "passed over: 2" in found["notes"][0]
    assert found["interval"][1] > whole[1] and found["sheets"] == [str(OUT / "labels-2.csv")]


def test_a_sheet_that_is_just_begun_gets_no_successor():
    path, sheet = begun()
    sheet.assign(label=sheet.label[:3]).to_csv(path, index=False)
    found = audit()
    assert (found["labelled"], found["sheets"]) == (3, [path])


def test_a_kill_before_the_next_sheet_loses_nothing(monkeypatch):
    path, sheet = begun()
    sheet.to_csv(path, index=False)
    with monkeypatch.context() as patch:
        patch.setattr(sheets, "write_sheet", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            audit()
    drawn = json.loads((OUT / "audit.json").read_text())["rows"]
    found = audit()
    assert found["labelled"] == 12 and [*filled(found["sheet"]).row - 1] == drawn[12:]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.assign(label="dgo"), "the label 'dgo' of row {row} is none of the classes"),
        (lambda s: s[1:], "has lost row {row}"),
        (lambda s: pd.concat([s, s[:1].assign(row=999)]), "for row 999, which it did not ask for"),
        (lambda s: s.drop(columns="label"), "has no column 'label'"),
    ],
)
def test_a_faulty_sheet_is_refused_by_name(edit, message):
    path, sheet = begun()
    state = (OUT / "audit.json").read_bytes()
    edit(sheet).to_csv(path, index=False)
    assert message.format(row=sheet.row[0]) in audit(exits=BAD_INPUT)
    assert (OUT / "audit.json").read_bytes() == state


def test_a_new_class_is_named_once():
    path, sheet = begun()
    sheet.assign(label="fox").to_csv(path, index=False)
    assert audit("--new-class", "fox", exits=FAIL)["labelled"] == 12
    assert audit(exits=FAIL)["classes"] == ["cat", "dog", "fox"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda t: t[1:], "the target has changed: it had 300 rows, and has 299"),
        (lambda t: t.assign(size=t["size"] + 1), "the target has changed, in 'size'"),
        (lambda t: t.assign(p_cat=t.p_dog, p_dog=t.p_cat), "the model has changed: its decisions"),
        (
            lambda t: t.assign(p_cat=t.p_cat / 2 + 0.25, p_dog=t.p_dog / 2 + 0.25),
            "the model has changed: its scores",
        ),
    ],
)
def test_another_target_or_model_is_refused_by_name(edit, message):
    audit()
    edit(TARGET.drop(columns="label")).to_csv("target.csv", index=False)
    assert message in audit(exits=BAD_INPUT)
    TARGET.drop(columns="label").to_csv("target.csv", index=False, sep=";", float_format="%.6f")
    audit()


def test_a_lost_damaged_or_newer_state_is_refused():
    audit()
    assert "began with delta 0.05, not 0.1" in audit("--delta", "0.1", exits=BAD_INPUT)
    assert "began with 'dog' as positive" in audit("--positive", "cat", exits=BAD_INPUT)
    for content, message in (('{"format": 2}', "has format 2"), ('{"form', "is damaged")):
        (OUT / "audit.json").write_text(content)
        assert message in audit(exits=BAD_INPUT)
    (OUT / "audit.json").unlink()
    assert "labels-1.csv exists, but" in audit(exits=BAD_INPUT)


def test_goals_that_clash_are_refused():
    assert "one limit at a time" in audit("--min-f1", "0.5", exits=BAD_INPUT)
    assert "--metric is f1, but" in audit("--metric", "f1", exits=BAD_INPUT)


def test_the_whole_command_reports_the_verdict_and_the_plot():
    path, sheet = begun()
    sheet.to_csv(path, index=False)
    found, page = audit(), (OUT / "report.html").read_text()
    assert found["reason"] in page and f"{found['interval'][1]:.1%}" in page
    assert "data:image/png" in page


def test_the_whole_command_on_images_gives_their_paths(monkeypatch):
    def brightness(paths, *_):
        return np.array([[np.mean(Image.open(path)) / 255] * 300 for path in paths], np.float32)

    monkeypatch.setattr("shiftbound.features.images.encode_files", brightness)
    for folder, first in (("old/dark", 0), ("old/light", 150), ("new", 80)):
        Path(folder).mkdir(parents=True)
        for shade in range(first, first + 50):
            Image.new("L", (4, 4), shade).save(f"{folder}/{shade}.png")
    arguments = ["audit", "old", "new", "--train", "--method", "ac"]
    assert (result := CliRunner().invoke(app, arguments)).exit_code == PASS, result.output
    paths = pd.read_csv(OUT / "labels-1.csv").image_path
    assert len(paths) == 40 and all(Path(path).parent == Path.cwd() / "new" for path in paths)
    with monkeypatch.context() as patch:  # a rerun encodes nothing
        patch.setattr("shiftbound.features.images.encode_files", None)
        assert CliRunner().invoke(app, arguments).exit_code == PASS
    Image.new("L", (5, 5), 80).save("new/80.png")
    assert "changed, in 'the images'" in CliRunner().invoke(app, arguments).stderr
