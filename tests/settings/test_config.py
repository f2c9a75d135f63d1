import pytest
import yaml
from studies import ROOT, run_here, table, tiny

from shiftbound._support.errors import InputError
from shiftbound.pipeline.planning.pairs import pairs_of
from shiftbound.pipeline.workflow import prepare
from shiftbound.settings.validation import parse_config


@pytest.mark.parametrize(
    ("changes", "dataset", "message"),
    [
        ({"seed": [1]}, {}, "seed: unknown key 'seed'. Did you mean 'seeds'?"),
        ({"seeds": 3}, {}, "seeds: got 3. Give a list"),
        ({"seeds": []}, {}, "seeds: got []. Give at least one"),
        ({"seeds": ["one"]}, {}, "seeds.0: got 'one'. It should be a valid integer"),
        ({"bounds": {"delta": 1.5}}, {}, "bounds.delta: got 1.5. It should be less than 1"),
        ({"device": "gpu"}, {}, "device: got 'gpu'. It should be 'auto', 'cpu' or 'cuda'"),
        ({"study": "../up"}, {}, "study: got '../up'"),
        ({"study": "cache"}, {}, "study: 'cache' is a folder of shiftbound's"),
        (
            {"dann": {"sweep": [{"prior_sd": 1, "dampings": [0], "damping": 0}]}},
            {},
            "dann.sweep.0.damping: unknown key",
        ),
        (
            {},
            {"training": {"epoch": 3}},
            "datasets.digits.training.epoch: unknown key 'epoch'. Did you mean 'epochs'?",
        ),
        (
            {},
            {"benchmark": "PACS"},
            "datasets.digits.benchmark: unknown benchmark 'PACS'. Did you mean 'pacs'?",
        ),
        (
            {},
            {"domains": ["mnsit"]},
            "datasets.digits.domains: unknown domain 'mnsit'. Did you mean 'mnist'?",
        ),
        ({}, {"features": "bert_mean"}, "datasets.digits.features: unknown encoder of pixels"),
        ({}, {"features": "resnet50", "models": ["cnn"]}, "'cnn' needs features: pixels"),
        (
            {},
            {"features": "resnet50", "weights": "/"},
            "datasets.digits.weights: / lacks config.json",
        ),
        ({}, {"models": ["mine.py:net"]}, "there is no file mine.py"),
        ({}, {"pairs": [], "scenarios": ["multi_source"]}, "'multi_source' needs 3 domains"),
        ({}, {"analyses": ["dann"]}, "'dann' needs a model with an encoder"),
        ({}, {"proxy": {"division": 7}}, "proxy.division: with depth 7, a division is from 2 to 6"),
        ({"min_source_rows": 1000}, {}, "Lower min_source_rows"),
        (
            {"data_dir": "nowhere"},
            {"benchmark": "discourse_a", "pairs": [["pdtb", "pdtb"]]},
            "datasets.digits: 'pdtb' is not in data_dir (nowhere)",
        ),
    ],
)
def test_a_bad_config_gives_one_message_with_the_key(tmp_path, changes, dataset, message):
    with pytest.raises(InputError) as refusal:
        prepare(tiny(tmp_path, dataset, **changes))
    assert message in str(refusal.value)
    assert len(str(refusal.value).splitlines()) <= 2


def test_a_dataset_changes_only_the_keys_it_names(tmp_path):
    config = tiny(
        tmp_path,
        {"training": {"batch_size": 7}, "proxy": {"search": {"penalty": 3}}},
        proxy={"width": 8},
    )
    dataset = parse_config(config).datasets["digits"]
    assert (dataset.training.epochs, dataset.training.batch_size) == (4, 7)
    assert (dataset.proxy.width, dataset.proxy.search.penalty, dataset.proxy.search.alpha) == (
        8,
        3,
        1,
    )


@pytest.mark.parametrize(
    "file", [ROOT / "config.yaml", *sorted(ROOT.glob("configs/*.yaml"))], ids=lambda f: f.name
)
def test_the_shipped_configs_are_valid(file):
    study = parse_config(yaml.safe_load(file.read_text()))
    assert all(pairs_of(dataset) for dataset in study.datasets.values())


def test_the_study_of_chuang_et_al_is_a_part_of_the_workstations():
    part, whole = (
        yaml.safe_load((ROOT / f"configs/{name}.yaml").read_text())
        for name in ("chuang", "workstation")
    )
    datasets = part.pop("datasets")
    assert datasets == {name: whole["datasets"][name] for name in datasets}
    assert {key for key in part if part[key] != whole[key]} == {"study"}


def test_the_papers_pairs():
    datasets = parse_config(yaml.safe_load((ROOT / "configs/paper.yaml").read_text())).datasets
    assert len(pairs_of(datasets["pacs"])) == 8 * 7 + 4
    assert len(pairs_of(datasets["digits"])) == 6 * 5 + 3 + 3 * 6
    assert len(pairs_of(datasets["discourse_b_mean"])) == 7
    for pair in pairs_of(datasets["digits"]):
        same_domain = pair.target.name.split("_")[0] in pair.source.domains
        assert not same_domain or pair.source.half != pair.target.half


def test_small_sources_are_skipped_and_listed(tmp_path):
    dataset = {"max_rows": 1900, "pairs": [["mnist", "sklearn"], ["sklearn", "mnist"]]}
    config = tiny(tmp_path, dataset, min_source_rows=900, analyses=["divergences"])
    run_here(config, report=True, figures=False)
    assert table(config, "skipped").reason.tolist() == [
        "the source has 898 rows, under min_source_rows"
    ]
    assert table(config, "models")["source"].tolist() == ["mnist"]


def test_the_presets_of_proxy_risk():
    def proxy(**given):
        datasets = {"digits": {"features": "colour_pixels", "proxy": given}}
        return parse_config({"datasets": datasets}).datasets["digits"].proxy

    paper = proxy(preset="paper")
    assert (paper.network, paper.width, paper.depth, paper.division) == ("convolutional", 128, 7, 4)
    assert (paper.training.epochs, paper.training.keep) == (100, "best_on_source")
    assert (paper.search.alpha, paper.training.entropy, paper.predictor_depth) == (0.1, 0, None)
    assert (proxy().predictor_depth, proxy(depth=5).predictor_depth) == (1, None)
    steps = [
        proxy(training=training).training.min_epoch_steps
        for training in ({}, {"epochs": 3}, {"epochs": 3, "min_epoch_steps": 7})
    ]
    assert steps == [100, 0, 7]
