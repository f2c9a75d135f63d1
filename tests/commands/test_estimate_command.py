import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression
from studies import run_here, table
from synthetic import blobs
from typer.testing import CliRunner

from shiftbound import InputError, Predictions, estimate_from_predictions
from shiftbound.cli import app

NAMES = np.array(["pear", "sweet apple", "fig"])
MODEL = LogisticRegression().fit(
    *(part.numpy() for part in vars(blobs(100, (3,), seed=9)).values())
)


def orders(rows, seed, shift):
    sample = blobs(rows, (3,), seed=seed, shift=shift)
    inputs = sample.inputs.numpy().astype(float).round(2)
    frame = pd.DataFrame(inputs * [1, 100, 0.01], columns=["a", "b", "c"]).round(4)
    frame.insert(0, "order", [f"={seed}-{index}" for index in range(rows)])
    frame["day"] = [f"202{seed}-01-{1 + index % 28:02}" for index in range(rows)]
    frame["region"] = np.array(["north", "south <b>"])[np.arange(rows) % 2]
    frame[[f"p_{name}" for name in NAMES]] = MODEL.predict_proba(inputs).round(4)
    return frame.assign(label=NAMES[sample.labels])


SOURCE, TARGET = orders(120, 0, 0.0), orders(80, 1, 1.0)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SOURCE.to_csv("source.csv", index=False)
    TARGET.drop(columns="label").to_csv("target.csv", index=False)


def run(*arguments, source="source.csv", target="target.csv"):
    return CliRunner().invoke(app, ["estimate", source, target, *arguments], catch_exceptions=False)


def numbers(*arguments, **files):
    done = run("--json", *arguments, **files)
    assert done.exit_code == 0, done.output
    found = json.loads(done.stdout)
    return pytest.approx(
        [found[name] for name in ("error", "upper", "source_error", "target_rows")], abs=1e-5
    )


def test_the_command_gives_the_librarys_answer_and_lists_suspects(tmp_path):
    sides = [
        Predictions(f.filter(like="p_").to_numpy(), features=f[["a", "b", "c", "region"]])
        for f in (SOURCE, TARGET)
    ]
    expected = estimate_from_predictions(sides[0], SOURCE.label, sides[1], classes=NAMES)
    assert numbers() == [expected.error, expected.upper, expected.source_error, 80]
    assert "Kept out of the features: order, day." in run().stdout
    suspects = pd.read_csv("shiftbound_estimate/suspect_rows.csv")
    assert [*suspects] == ["row", "order", "day", "prediction", "risk"]
    assert suspects.order[0] == f"'=1-{expected.row_risk.argmax()}"
    assert suspects.row[0] == expected.row_risk.argmax() + 1


def titled(frame, name):
    with open(name, "w", encoding="utf-8-sig", newline="\r\n") as stream:  # noqa: PTH123
        stream.write("Orders, exported\n\n" + frame.to_csv(index=False).replace("\n", "\n\n", 3))


@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        ("tsv", lambda f, name: f.to_csv(name, sep="\t")),
        ("csv", lambda f, name: f.to_csv(name, sep=";", decimal=",", index=False)),
        ("csv", titled),
        (
            "CSV",
            lambda f, name: f.rename(columns=lambda c: f" {c.upper()}").to_csv(name, index=False),
        ),
        (
            "csv",
            lambda f, name: f.assign(label=f.label.mask(f.a > 0, f.label.str.upper() + " ")).to_csv(
                name, index=False
            ),
        ),
        ("parquet", lambda f, name: duckdb.from_df(f).write_parquet(name)),
        ("xlsx", lambda f, name: f.to_excel(name, index=False, startrow=2, startcol=1)),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(suffix, save):
    save(SOURCE, f"s [1].{suffix}")
    save(TARGET.iloc[:, ::-1], f"t.{suffix}")
    assert numbers(source=f"s [1].{suffix}", target=f"t.{suffix}") == numbers().expected


def test_npz_files():
    for name, frame in (("s", SOURCE), ("t", TARGET)):
        scores = frame.filter(like="p_").to_numpy()
        np.savez(
            name,
            X=frame[["a", "b", "c"]],
            y=frame.label.to_numpy(str),
            probabilities=scores,
            classes=NAMES,
        )
        frame.drop(columns="region").to_csv(f"{name}.csv", index=False)
    assert (
        numbers(source="s.npz", target="t.npz") == numbers(source="s.csv", target="t.csv").expected
    )
    np.savez("pickled", X=np.array([{}] * 30))
    assert "Cannot read pickled.npz" in run(source="pickled.npz").stderr


@pytest.mark.parametrize("options", [(), ("--train",)])
def test_target_labels_change_nothing_unless_asked_for(options):
    TARGET.to_csv("labelled.csv", index=False)
    assert numbers(*options, target="labelled.csv") == numbers(*options).expected
    assert "Proved interval" in run(*options, "--sampled-labels", target="labelled.csv").stdout


def test_groups_gates_and_the_page(tmp_path):
    done = run("--by", "Region", "--json", "--max-upper", "0.01")
    assert (done.exit_code, [g["rows"] for g in json.loads(done.stdout)["groups"]]) == (3, [40, 40])
    page = (tmp_path / "shiftbound_estimate/report.html").read_text()
    assert "south &lt;b&gt;" in page
    assert page.count("<img") == 2
    assert "under 10 rows" in run("--by", "day").stdout
    assert run("--max-error", "0.99").exit_code == 0
    assert not (tmp_path / "shiftbound_estimate/by_group.csv").exists()
    (tmp_path / "report.html").write_text("mine")
    assert (run("--out", ".").exit_code, (tmp_path / "report.html").read_text()) == (2, "mine")


def edited(frame, row, column, value):
    frame = frame.astype({column: object})
    frame.loc[row - 1, column] = value
    return frame


@pytest.mark.parametrize(
    ("side", "frame", "message"),
    [
        (
            "target",
            edited(TARGET, 6, "p_fig", None),
            "target.csv, column 'p_fig', row 6: a number is needed",
        ),
        (
            "target",
            edited(TARGET, 7, "p_fig", 0.9).assign(
                p_pear=lambda f: f.p_pear.mask(f.index == 6, 0.9)
            ),
            "target.csv in row 7",
        ),
        ("target", TARGET.drop(columns="p_fig"), "target.csv has no column 'p_fig'"),
        ("target", TARGET[:3], "3 rows in target.csv"),
        ("target", TARGET[:0], "no rows below its header"),
        ("source", SOURCE.drop(columns="label"), "no label column"),
        ("source", SOURCE.assign(y=1), "has the columns label and y. Choose one with --label"),
        ("source", SOURCE[["a", "label"]], "has no predictions"),
    ],
)
def test_bad_input_names_the_file_row_or_column(side, frame, message):
    frame.to_csv(f"{side}.csv", index=False)
    done = run()
    assert done.exit_code == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("side", "frame", "note"),
    [
        ("source", edited(SOURCE, 5, "label", "NA"), "1 row with no label (first row 5)"),
        ("target", edited(TARGET, 8, "b", "12 kg"), "such as '12 kg' in row 8, taken as missing"),
        ("target", TARGET.drop(columns="c"), "Not in target.csv, so left out of the features: c"),
        ("target", TARGET.assign(c=None), "Empty throughout target.csv: c"),
        ("target", TARGET.assign(d=1), "Only in target.csv, so left out of the features: d"),
        ("source", SOURCE.assign(c=None), "Empty in the source, so left out: c"),
        ("source", SOURCE, "Took the columns: label 'label'; score 'p_fig, p_pear, p_sweet_apple'"),
    ],
)
def test_what_does_not_stop_a_run_is_reported(side, frame, note):
    frame.to_csv(f"{side}.csv", index=False)
    assert note in " ".join(json.loads(run("--json", "--method", "doc").stdout)["notes"])


def test_a_row_with_an_unquoted_comma_is_refused(tmp_path):
    lines = (tmp_path / "target.csv").read_text().splitlines()
    lines[3] = lines[3].replace("north", "north, far")
    (tmp_path / "target.csv").write_text("\n".join(lines))
    assert "line 4: the row has more cells than the header" in run().stderr


def test_a_missing_feature_is_filled_in():
    clean = numbers().expected
    edited(edited(TARGET, 2, "a", None), 3, "b", "N/A").to_csv("target.csv", index=False)
    assert numbers().expected == pytest.approx(clean, abs=0.03)


def test_one_score_column_is_the_class_it_names():
    for name, frame in (("source", SOURCE), ("target", TARGET)):
        binary = frame[["a", "b", "c", "p_fig"]].assign(
            label=frame.label.mask(frame.label != "fig", "other")
        )
        binary.to_csv(f"{name}.csv", index=False)
    assert numbers().expected[2] == pytest.approx(
        np.mean((SOURCE.p_fig > 0.5) != (SOURCE.label == "fig"))
    )


@pytest.fixture
def pictures(tmp_path):
    generator = np.random.default_rng(0)
    for index in range(130):
        dark = index % 2
        folder = tmp_path / (f"old/{'dark' if dark else 'light'}" if index < 90 else "new")
        folder.mkdir(parents=True, exist_ok=True)
        picture = Image.fromarray(
            generator.integers(0, 90, (30, 40, 3), np.uint8) + np.uint8(0 if dark else 160)
        )
        picture.convert("L" if index % 5 == 0 else "RGB").save(folder / f"{index}.png")
    (tmp_path / "old/notes.txt").write_text("stray")
    (tmp_path / "old/dark/.DS_Store").write_text("stray")
    return tmp_path


def test_folders_of_grey_rotated_and_broken_images(pictures, small_resnet):
    options, folders = (
        ("--train", "--weights", str(small_resnet)),
        {"source": "old", "target": "new"},
    )
    upright = numbers(*options, **folders).expected
    assert upright[0] < 0.05
    with Image.open("new/91.png") as picture:
        exif = Image.Exif()
        exif[0x0112] = 6  # to be turned a quarter clockwise when shown
        picture.rotate(90, expand=True).save("new/91.png", exif=exif)
    risks = pd.read_csv("shiftbound_estimate/suspect_rows.csv")
    assert numbers(*options, **folders) == upright
    assert pd.read_csv("shiftbound_estimate/suspect_rows.csv").equals(risks)

    for name in folders.values():
        files = [
            path.relative_to(pictures / name).as_posix()
            for path in (pictures / name).rglob("*.png")
        ]
        pd.DataFrame({"file": files, "prediction": "dark"}).to_csv(
            f"{name}/predictions.csv", index=False
        )
    assert numbers(*options[1:], **folders).expected[0] == pytest.approx(0.5, abs=0.05)
    (pictures / "new/95.png").write_text("broken")
    assert "new/95.png is not a readable image" in run(*options, **folders).stderr


def own_study(folder, files, **dataset):
    return {
        "study": "own",
        "results_dir": str(folder),
        "models": ["linear"],
        "analyses": ["bounds", "divergences", "estimates", "comparisons"],
        "estimators": ["auto"],
        "gibbs": {"draws": 5},
        "divergence": {"monte_carlo_draws": 2},
        "datasets": {"mine": {"files": files} | dataset},
    }


@pytest.mark.full
def test_own_tables_in_a_study_with_and_without_target_labels(tmp_path):
    TARGET.query("label != 'fig'").to_csv("later.csv", index=False)
    config = own_study(
        tmp_path,
        {"old": "source.csv", "new": "target.csv", "later": "later.csv"},
        pairs=[["old", "new"], ["old", "later"]],
    )
    run_here(config, report=True)
    bounds = table(config, "bounds").set_index("target")
    needs_labels = ["adaptability", "bound", "certificate", "target_risk"]
    assert bounds.loc["new", needs_labels].isna().all(axis=None)
    assert bounds.loc["later", needs_labels].notna().all(axis=None)
    assert (bounds.divergence > 0).all()
    assert "| n/a |" in (tmp_path / "own/tables/bounds.md").read_text()
    assert (
        table(config, "estimates")
        .set_index("target")
        .loc["new", ["estimate", "upper"]]
        .notna()
        .all()
    )
    assert table(config, "skipped").reason.tolist() == ["'comparisons' needs target labels"]
    config["datasets"]["mine"]["pairs"] = [["new", "old"]]
    with pytest.raises(InputError, match="the source 'new' has no labels"):
        run_here(config)


def test_own_images_in_a_study_with_no_target_labels_at_all(pictures, small_resnet):
    config = own_study(
        pictures,
        {"old": "old", "new": "new"},
        weights=str(small_resnet),
        scenarios=["single_source"],
    )
    run_here(config, report=True)
    assert table(config, "estimates").estimate.item() < 0.1
