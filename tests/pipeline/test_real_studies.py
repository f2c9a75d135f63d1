"""Long checks on real data. They share the checkout's cache, so a second run is quick."""

import os
import shutil
import subprocess

import pytest
import yaml
from studies import ROOT, snakemake, table

from shiftbound.pipeline.verify.comparison import compare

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


@pytest.mark.parametrize(("study", "precision"), [("quick", "auto"), ("quick32", "float32")])
def test_the_quick_study_verifies(tmp_path, study, precision):
    run("config.yaml", tmp_path, study=study, precision=precision)
    found = compare(ROOT / "results" / study, ROOT / "results/reference/quick")
    assert (found.other_data, found.other_results) == ([], [])
    assert found.compared > 300


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the path")
def test_the_report_opens_offline_with_the_findings_first(tmp_path):
    run("config.yaml", tmp_path)
    probe = """<script>onload = () => document.title = [
        document.querySelector("h2").textContent,
        [...document.images].filter(image => image.naturalWidth).length,
        document.querySelectorAll("[src]:not([src^='data:']), link, [href*='//']").length,
    ]</script>"""
    page = tmp_path / "alone.html"
    page.write_text((ROOT / "results/quick/report.html").read_text() + probe)
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    shown = subprocess.run(["chromium", *flags, page.as_uri()], capture_output=True, text=True)
    figures = len(list(ROOT.glob("results/quick/figures/*.png")))
    assert f"<title>What this study found,{figures},0</title>" in shown.stdout


def test_we_approximate_as_well_as_the_authors_on_pacs(tmp_path, data_dir):
    config = run("configs/authors_pacs.yaml", tmp_path, data_dir=str(data_dir))
    keys = ["source", "target", "model"]
    divergences = table(config, "divergences").groupby([*keys, "kind"]).divergence.mean()
    of_whole_class = table(config, "bounds").query("divergence_kind == 'dependent'")
    adaptability = of_whole_class.groupby(keys).adaptability.mean()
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
    rows = table(config, "proxy_risk").query("method == 'proxy_risk'")
    assert ((rows.estimate > 0) | (rows.jensen_shannon > 0.35)).all()
    assert rows.estimate.notna().any()


def test_the_bounds_say_something_and_none_is_below_the_risk(tmp_path, data_dir):
    digits = yaml.safe_load((ROOT / "configs/bounds.yaml").read_text())["datasets"]["digits"]
    changes = {"data_dir": str(data_dir), "analyses": ["bounds"], "datasets": {"digits": digits}}
    config = run("configs/bounds.yaml", tmp_path, **changes)
    rows = table(config, "bounds")
    assert (rows.bound > rows.target_risk).all()
    mild = rows.query("divergence_kind == 'scores' and target_risk < 0.35")
    assert len(mild) == 4
    assert (mild.bound < 1).mean() >= 0.9
    assert (mild.bound - mild.target_risk).median() <= 0.3
    assert (rows.test_set_certificate - rows.target_risk).median() == pytest.approx(0.03, abs=0.015)


def test_dann_adapts_from_mnist_to_mnist_m(tmp_path, data_dir):
    config = run("configs/mnist_m.yaml", tmp_path, data_dir=str(data_dir))
    errors = table(config, "complexity").set_index("sweep").target_error
    assert errors["encoder_depth"] <= 0.15 < errors["source_only"]
