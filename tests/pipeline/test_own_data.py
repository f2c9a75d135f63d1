"""A user's own files as the domains of a study."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.torch import save_file
from studies import run_here, table

import shiftbound
from shiftbound import InputError
from shiftbound.data.splits import split_rows
from shiftbound.networks.dense import linear
from shiftbound.networks.stack import Stack
from shiftbound.training import supervised

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "year": np.tile([2023, 2024], 80),
        "patient": RNG.permutation(160) // 8,
        "x": RNG.normal(size=160).round(3),
        "rooms": RNG.choice(["1", "2"], 160),
    }
).assign(
    site=lambda rows: np.where(rows.year == 2023, "old", "new"),
    label=lambda rows: np.where(rows.x > 0, "yes", "no"),
)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(study="own", **dataset):
    config = {
        "study": study,
        "results_dir": str(Path.cwd()),
        "models": ["linear"],
        "analyses": ["estimates"],
        "estimators": ["doc"],
        "training": {"epochs": 5},
        "datasets": {"mine": {"pairs": [[2023, 2024]]} | dataset},
    }
    run_here(config, report=True, figures=False)
    return config


def two_files(old, new, **dataset):
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    return run("two", files={2023: "old.csv", 2024: "new.csv"}, **dataset)


def test_one_table_gives_what_two_files_give_and_no_column_restates_the_domain():
    ROWS.to_csv("all.csv", index=False)
    one = run(files="all.csv", domain_column="Year")
    two = two_files(*(part.drop(columns=["year", "site"]) for _, part in ROWS.groupby("year")))
    pd.testing.assert_frame_equal(table(one, "estimates"), table(two, "estimates"))
    assert "no domain has two values of them: site" in table(one, "data").note[0]


def test_columns_and_classes_are_settled_over_all_the_files():
    old, new = (part for _, part in ROWS.groupby("year"))
    new = new.assign(rooms=new.rooms.replace("2", "5+"), label=new.label.str.upper())
    data = table(two_files(old.assign(remark="seen"), new), "data")
    assert "rooms (categories)" in data.note[0] and "has them: remark" in data.note[0]
    study = shiftbound.load_study("two")
    labels = pd.concat([study.predictions[name] for name in study.predictions]).label
    assert labels.nunique() == 2


def test_a_target_whose_labels_are_all_na_is_unlabelled():
    old, new = (part for _, part in ROWS.groupby("year"))
    assert table(two_files(old, new.assign(label="NA")), "estimates").target_error.isna().all()
    with pytest.raises(InputError, match="column 'label': there is no value in row 1"):
        two_files(old, new.assign(label=["NA", *new.label[1:]]))


def test_related_rows_stay_on_one_side_and_keep_their_place_in_the_file():
    ROWS.to_csv("all.csv", index=False)
    run(files="all.csv", domain_column="year", group_column="patient", pairs=[[2023, 2023]])
    study = shiftbound.load_study("own")
    first, second = (ROWS.iloc[study.predictions[name].row] for name in study.predictions)
    assert {*first.year, *second.year} == {2023}
    assert (len(first) + len(second), {*first.patient} & {*second.patient}) == (80, set())


@given(st.lists(st.integers(0, 6), min_size=2).filter(lambda g: len({*g}) > 1), st.floats(0, 1))
def test_a_split_divides_no_group(groups, share):
    groups = np.array(groups)
    first, second = split_rows(len(groups), share, 0, groups)
    assert sorted([*first, *second]) == [*range(len(groups))]
    assert len(first) and len(second) and not {*groups[first]} & {*groups[second]}


def test_a_fit_worse_than_chance_is_assessed_but_a_checkpoint_in_another_order_is_refused(
    monkeypatch,
):
    def reversed_network(*_):
        network = linear((1,), 2)
        network.load_state_dict(state)
        return Stack.of(network)

    state = {"predictor.0.weight": torch.tensor([[9.0], [-9]]), "predictor.0.bias": torch.zeros(2)}
    ROWS[["year", "x", "label"]].to_csv("all.csv", index=False)
    monkeypatch.setattr(supervised, "train_classifier", reversed_network)
    config = run(files="all.csv", domain_column="year")
    assert table(config, "estimates").estimate.item() > 0.8
    save_file(state, "model.safetensors")
    with pytest.raises(InputError, match=r"checkpoint\.file: .* in the order 'no', 'yes'"):
        run(files="all.csv", domain_column="year", checkpoint={"file": "model.safetensors"})


def test_one_folder_of_domains_classes_and_images(small_resnet):
    for index in range(160):
        folder = Path("set", str(2023 + index % 2), "dark" if index % 4 < 2 else "light")
        folder.mkdir(parents=True, exist_ok=True)
        pixels = RNG.integers(90, size=(8, 8, 3)) + (0 if index % 4 < 2 else 160)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{index}.png")
    config = run(files="set", features="image_encoder", weights=str(small_resnet), pooling="mean")
    assert table(config, "data")[["domain", "rows", "classes"]].to_numpy().tolist() == [
        [2023, 80, 2],
        [2024, 80, 2],
    ]


@pytest.mark.full
def test_a_tables_text_goes_to_a_text_encoder():
    words = np.where(ROWS.label == "yes", "a wonderful stay", "a terrible stay")
    ROWS.assign(review=[f"{w} in room {n}" for n, w in enumerate(words)]).to_parquet("all.parquet")
    config = run(
        files="all.parquet", domain_column="year", features="text_encoder", training={"epochs": 30}
    )
    assert table(config, "estimates").target_error.item() < 0.1


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        ({"files": "all.csv"}, "name the column of domains with domain_column"),
        ({"files": "gone.csv"}, "there is no gone.csv"),
        ({"files": "all.csv", "domain_column": "yaer"}, "has no column 'yaer'"),
        ({"files": "all.csv", "domain_column": "site"}, "unknown domain '2023'"),
        ({"files": "all.csv", "domain_column": "year", "group_column": "site"}, "all of one group"),
        ({"files": "all.csv", "domain_column": "year", "pooling": "cls"}, "pooling: it is for"),
    ],
)
def test_a_bad_config_is_named(dataset, message):
    ROWS.to_csv("all.csv", index=False)
    with pytest.raises(InputError, match=message):
        run(**dataset)
