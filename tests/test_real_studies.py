"""Long checks on real data. They share the checkout's cache, so a second run is quick."""

import pytest
import yaml
from studies import ROOT, snakemake, table

pytestmark = pytest.mark.full

# Dependent divergence, independent divergence and adaptability from the authors' code.
AUTHORS = {
    ("photo", "art_painting", "linear"): (0.784, 1.0, 0.040),
    ("photo", "cartoon", "linear"): (0.856, 1.0, 0.090),
    ("photo", "cartoon", "mlp"): (0.926, 1.0, 0.072),
    ("cartoon", "cartoon", "linear"): (0.328, 1.0, 0.172),
}


def run(file, folder, **changes):
    config = (
        yaml.safe_load((ROOT / file).read_text()) | {"results_dir": str(ROOT / "results")} | changes
    )
    snakemake(config, folder)
    return config


def test_the_quick_study_certifies_a_mild_shift(tmp_path):
    bounds = table(run("config.yaml", tmp_path), "bounds")
    assert bounds.query("scenario == 'noisy'").certificate.min() < 0.9
    assert set(bounds.model) == {"linear", "mlp", "cnn"}


def test_we_approximate_as_well_as_the_authors_on_pacs(tmp_path, data_dir):
    config = run("configs/authors_pacs.yaml", tmp_path, data_dir=str(data_dir))
    keys = ["source", "target", "model"]
    divergences = table(config, "divergences").groupby([*keys, "kind"]).divergence.mean()
    adaptability = table(config, "bounds").groupby(keys).adaptability.mean()
    for row, (dependent, independent, joint) in AUTHORS.items():
        assert divergences[*row, "dependent"] >= dependent - 0.05
        assert divergences[*row, "independent"] >= independent - 0.05
        assert adaptability[row] <= joint + 0.05


def test_the_reduced_study_of_sicilia_et_al(tmp_path, data_dir):
    config = run("configs/reduced_sicilia.yaml", tmp_path, data_dir=str(data_dir))
    assert set(table(config, "bounds").dataset) == set(config["datasets"])
    assert (table(config, "theorem1").bound > 1).all()
    binary = table(config, "germain").query("two_classes")
    assert (binary.target_risk <= binary.inequality + 1e-9).all()


def test_the_reduced_study_of_chuang_et_al(tmp_path, data_dir):
    config = run("configs/reduced_chuang.yaml", tmp_path, data_dir=str(data_dir))
    assert set(table(config, "proxy_risk").family) == {"office31", "amazon", "digits"}
    assert (table(config, "proxy_risk").query("method == 'proxy_risk'").estimate > 0).all()
