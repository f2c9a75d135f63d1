import shutil
import subprocess
import sys

import numpy as np
import pytest
from studies import RELEASE_INTERFACE, ROOT, run_here, snakemake, stored, table, tiny, written_since

from shiftbound.rendering.figure import Canvas

SMALLEST_PROXY = {
    "width": 4,
    "depth": 4,
    "division": 2,
    "complex_division": 3,
    "checkpoints": 2,
    "training": {"epochs": 2},
    "search": {"training": {"epochs": 1}},
    "sweeps": {"second_level": [2], "encoder_widths": [4, 6], "predictor_widths": [4, 6]}
    | {name: [2, 3] for name in ("encoder_depths", "predictor_depths", "mlp_depths", "divisions")},
}


@pytest.fixture
def labelled_axes(monkeypatch):
    finish = Canvas.finish

    def checked(canvas, name, title, caption):
        assert all(axes.get_xlabel() for axes in canvas.axes) and canvas.axes[0].get_ylabel(), name
        assert "figure" in (title + caption).lower(), name
        assert "_" not in title + "".join(axes.get_title() for axes in canvas.axes), name
        return finish(canvas, name, title, caption)

    monkeypatch.setattr(Canvas, "finish", checked)


def names_in(folder, suffix):
    return {path.stem for path in folder.glob(f"*.{suffix}")}


def lost_columns(config, folder):
    """Those of release 8c5af26 that a table of the study no longer has."""
    return {
        f"{name}.{column}"
        for name in names_in(folder, "csv") & RELEASE_INTERFACE["columns"].keys()
        for column in set(RELEASE_INTERFACE["columns"][name].split()) - set(table(config, name))
    }


@pytest.mark.full
def test_snakemake_runs_a_study_then_only_what_changed(tmp_path):
    root, results = tmp_path / "check out", tmp_path / "résultats d'essai"
    for name in ("rules", "scripts", "envs", "captions", "profiles", "src"):
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "Snakefile", root)
    config = tiny(results, analyses=["bounds"])

    def rerun():
        before = stored(results)
        return snakemake(config, tmp_path, root=root), set(written_since(before, results))

    done, _ = rerun()
    assert f"Report: {results / 'tiny/report.html'}" in done.stdout
    stages = {"data", "features", "train", "gibbs", "divergence", "bounds", "report"}
    assert {path.parent.name for path in results.glob("cache/benchmarks/*/*.tsv")} == stages
    first = table(config, "bounds")

    module = root / "src/shiftbound/measures/critics.py"
    module.write_text(module.read_text() + "\n# A comment is free.\n")
    shutil.rmtree(tmp_path / ".snakemake")
    (results / "tiny/tables/bounds.csv").unlink()
    (results / "tiny/tables/mine.csv").touch()
    done, kinds = rerun()
    assert not kinds
    assert table(config, "bounds").equals(first)

    module.write_text(module.read_text() + "\nUNUSED = 1\n")
    documents = {"table", "figure", "claims", "page"}
    critics = {"dependent", "independent", "monte_carlo", "on_scores", "largest"}
    importers = {"minimiser", "score_minimiser", "repeats", "bound"}
    assert rerun()[1] == critics | importers | documents
    assert table(config, "bounds").equals(first)
    assert (results / "tiny/tables/mine.csv").exists()


def test_snakemake_refuses_a_bad_config_before_any_job(tmp_path):
    done = snakemake(tiny(tmp_path / "results", seed=3), tmp_path, check=False)
    assert done.returncode == 1
    assert "Did you mean 'seeds'?" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "results").exists()


def test_planning_imports_neither_torch_nor_what_draws(tmp_path):
    code = f"import sys, shiftbound.pipeline.workflow as w; w.prepare({tiny(tmp_path)}); "
    code += "sys.exit(' '.join({'torch', 'matplotlib', 'seaborn'} & {*sys.modules}) or 0)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_output_of_sicilia_et_al(tmp_path, labelled_axes):
    config = tiny(
        tmp_path,
        {
            "pairs": [
                ["sklearn", "sklearn"],
                ["sklearn", "sklearn_rotated"],
                ["sklearn", "sklearn_random"],
            ]
        },
        models=["linear", "mlp"],
        analyses=["bounds", "divergences", "comparisons", "dann"],
        divergence={"monte_carlo_draws": 2, "critics": ["paper", "tuned", "guided"]},
        dann={
            "sweep": [{"prior_sd": sd, "dampings": [0.1]} for sd in (0.01, 0.05)],
            "training": {"epochs": 2},
        },
    )
    run_here(config, report=True)
    figures = names_in(tmp_path / "tiny/figures", "png")
    assert figures == names_in(tmp_path / "tiny/figures", "pdf")
    assert figures > {f"sicilia_figure{number}" for number in range(2, 11)} | {
        "bounds_digits_mlp_dann"
    }
    assert names_in(tmp_path / "tiny/tables", "tex") > {
        "bounds",
        "table1",
        "shortcut",
        "germain",
        "dann",
    }

    assert not lost_columns(config, tmp_path / "tiny/tables")
    rows = table(config, "bounds")
    root = np.sqrt((rows.kl + np.log(np.sqrt(4 * rows.m) / rows.delta)) / (2 * rows.m))
    printed = rows.flatness + rows.adaptability + rows.source_risk + rows.divergence + root
    np.testing.assert_allclose(rows.bound, printed)
    assert (rows.target_risk <= rows.direct_certificate).all()
    assert (rows.direct_certificate <= rows.certificate + 1e-9).all()
    assert rows.groupby("method").delta.max().to_dict() == {"dann": 0.025, "source_only": 0.05}
    assert len(rows.groupby(["theorem", "divergence_kind"])) == 6
    published = table(config, "table1").set_index(["kind", "family"]).published
    assert published["dependent"].to_dict() == {"all": 0.58, "digits": 0.23}

    run_here(config | {"analyses": ["divergences"]}, report=True)
    assert names_in(tmp_path / "tiny/figures", "png") == {"sicilia_figure10"}


def test_every_output_of_chuang_et_al(tmp_path, labelled_axes):
    analyses = ["proxy_risk", "complexity", "division", "embedding_terms", "early_stopping"]
    config = tiny(tmp_path, {"features": "colour_pixels"}, analyses=analyses, proxy=SMALLEST_PROXY)
    counts = run_here(config, report=True)
    numbers = [*range(2, 12), "14a", "14b"]
    assert names_in(tmp_path / "tiny/figures", "png") == {"chuang_theorem6"} | {
        f"chuang_figure{n}" for n in numbers
    }
    assert names_in(tmp_path / "tiny/tables", "md") > {
        "chuang_table1",
        "chuang_table2",
        "division_regret",
        "early_stopping_regret",
    }
    assert not lost_columns(config, tmp_path / "tiny/tables")
    assert len(table(config, "chuang_table1")) == 9
    assert counts["proxy"] == 5
    assert not run_here(config | {"analyses": ["proxy_risk"]})
    toy = table(config, "chuang_toy").set_index("encoder")
    assert toy.target_error["linear"] < 0.05 < 0.25 < toy.target_error["nonlinear"]
    assert toy.objective["nonlinear"] < toy.objective["linear"]
