"""What a Snakemake user expects of rules, through the real Snakemake."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from safetensors.numpy import load_file
from studies import ROOT, run_here, smallest, snakemake, stored, tables_of, written_since

from shiftbound.pipeline.workflow import prepare

MODEL = "models/digits/linear-sklearn-half0-split0-seed100.safetensors"
FEATURES = "features/digits/sklearn.safetensors"
DOCUMENTS = {"table", "figure", "claims", "page"}


def files_in(folder):
    found = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name for name in found if not name.startswith(".")}


def own_workflow(folder, config, text, *arguments):
    """A user's Snakefile, with no profile and so with all of Snakemake's rerun triggers."""
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    (folder / "Snakefile").write_text(text.replace("OURS", repr(str(ROOT / "Snakefile"))))
    command = [sys.executable, "-m", "snakemake", "--configfile", "study.yaml", "--cores", "2"]
    done = subprocess.run([*command, *arguments], cwd=folder, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr[-4000:]
    return done


def test_a_file_target_builds_that_and_only_what_it_needs(tmp_path):
    config, folder = smallest("results", seeds=[7, 100]), tmp_path / "results/tiny"
    targets = [FEATURES, MODEL, "tables/data.csv"]
    snakemake(config, tmp_path, "--", *(f"results/tiny/{name}" for name in targets))
    built = written_since({}, tmp_path / "results")
    # For one of the two domains, and one of the two seeds.
    assert built == dict.fromkeys(
        ["read_domain", "features", "classifier", "domain_summary", "table"], 1
    )
    assert files_in(folder) == {*targets, "tables/data.md", "tables/data.tex"}
    features = load_file(folder / FEATURES)
    assert features["inputs"].shape[0] == len(set(features["row"])) == len(features["labels"]) == 60
    assert load_file(folder / MODEL)["predictor.0.weight"].shape == (10, 784)


@pytest.mark.parametrize(
    ("stem", "fits"),
    [
        ("tables/models", {"classifier"}),
        ("figures/sicilia_figure10", {"classifier", "dependent", "independent", "on_scores"}),
        ("figures/sicilia_figure6", {"classifier"}),
        ("tables/germain", {"classifier", "posterior"}),
    ],
)
def test_a_table_or_figure_waits_for_no_other_fit(tmp_path, stem, fits):
    study = prepare(smallest(tmp_path, analyses=["bounds", "divergences", "comparisons"]))
    study.jobs_for([study.output(stem).task])
    packed = {task.kind for job in study.packer.jobs.values() for task in job.tasks if task.is_fit}
    # The divergences are listed beside those of Germain et al., which are of posteriors.
    assert packed == fits | ({"posterior"} if "independent" in fits else set())


def test_named_targets_and_a_figure_as_the_target(finished, tmp_path):
    folder, before = tmp_path / "results/tiny", stored(tmp_path / "results")
    figure = folder / "figures/sicilia_figure10.png"
    figure.unlink()
    named = ["all_features", "all_models", "all_draws", "all_divergences", "all_bounds"]
    snakemake(finished, tmp_path, "--", figure, *named)
    assert figure.read_bytes().startswith(b"\x89PNG")
    assert {MODEL, FEATURES, "features/digits/sklearn_noisy.safetensors"} < files_in(folder)
    assert stored(tmp_path / "results") == before


AFTER_TRAINING = {
    "classifier",
    "errors",
    "predictions",
    "dependent",
    "on_scores",
    "largest",
} | DOCUMENTS


@pytest.mark.parametrize(
    ("option", "recomputed"),
    [
        (["--forcerun", "train"], AFTER_TRAINING),
        pytest.param(
            ["--forceall"],
            AFTER_TRAINING | {"read_domain", "domain_summary", "features", "independent"},
            marks=pytest.mark.full,
        ),
    ],
)
def test_forcing_recomputes_that_stage_and_what_follows(finished, tmp_path, option, recomputed):
    before, tables = stored(finished["results_dir"]), tables_of(finished)
    done = snakemake(finished, tmp_path, *option)
    found = set(written_since(before, finished["results_dir"]))
    assert found - {"independent"} == recomputed - {"independent"}  # which may share a job
    assert found >= recomputed
    assert tables_of(finished) == tables
    assert "Finished train. " in done.stderr and "% done" in done.stderr
    assert "Select jobs" not in done.stderr and len(done.stderr.splitlines()) < 50


def test_deleted_results_are_computed_again_but_not_what_came_from_them(finished, tmp_path):
    results, tables = tmp_path / "results", tables_of(finished)
    for kind in ("read_domain", "classifier"):
        shutil.rmtree(results / "cache" / kind)
    before = stored(results)
    snakemake(finished, tmp_path)
    assert written_since(before, results) == {"read_domain": 1, "classifier": 1}
    assert tables_of(finished) == tables


OWN_RULES = f"""
SOURCES = {{"table": "tables/models.csv", "features": "{FEATURES}", "model": "{MODEL}"}}

rule mine:
    default_target: True
    input: expand("{{name}}.copy", name=SOURCES)

rule copy:
    input: lambda wildcards: config["results_dir"] + "/tiny/" + SOURCES[wildcards.name]
    output: "{{name}}.copy"
    shell: "cp {{input:q}} {{output}}; echo {{wildcards.name}} >> ran.txt"
"""
MODULE = (
    "module shift:\n    snakefile: OURS\n    config: config\n\nuse rule * from shift as shift_*\n"
)


@pytest.mark.parametrize(
    "ours",
    [MODULE, pytest.param("include: OURS\n", marks=pytest.mark.full)],
    ids=["module", "include"],
)
def test_own_rules_rerun_when_and_only_when_their_result_changes(finished, tmp_path, ours):
    log = tmp_path / "ran.txt"

    def rerun(config, *options):
        log.write_text("")
        own_workflow(tmp_path, config, ours + OWN_RULES, "--force-use-threads", *options)
        return set(log.read_text().split())

    assert rerun(finished) == {"table", "features", "model"}
    first = (tmp_path / "model.copy").read_bytes()
    longer, more_seeds = finished | {"training": {"epochs": 9}}, finished | {"seeds": [3, 100]}
    for config in (longer, more_seeds):
        run_here(config)
    assert rerun(longer) == {"table", "model"}
    assert (tmp_path / "model.copy").read_bytes() != first
    assert rerun(finished) == {"table", "model"}  # going back, with everything in the cache
    assert (tmp_path / "model.copy").read_bytes() == first
    assert rerun(more_seeds) == {"table"}  # the model is now in another job


def test_delete_all_output_deletes_the_results_but_spares_another_studys(finished, tmp_path):
    other = finished | {"study": "other", "seeds": [5]}
    run_here(other, report=True, figures=False)
    folder, before = tmp_path / "results/tiny", stored(tmp_path / "results")
    (folder / "tables/mine.csv").write_text("mine")
    done = snakemake(finished, tmp_path, "--delete-all-output")
    assert "that other studies use" in done.stderr
    assert files_in(folder) == {"tables/mine.csv"}
    gone = {path.parent.name for path in before.keys() - stored(tmp_path / "results").keys()}
    assert gone == AFTER_TRAINING | {"independent"}
    assert not run_here(other, report=True, figures=False)


def test_snakemakes_report_has_every_table_and_figure_with_its_caption(finished, tmp_path):
    folder = (tmp_path / "results/tiny").rename(
        tmp_path / "results/m$x^$ & <b>"
    )  # which stays text
    snakemake(finished | {"study": folder.name}, tmp_path, "--report", "report.zip")
    expected = {path.name for path in (*folder.glob("tables/*.csv"), *folder.glob("figures/*.png"))}
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        assert {Path(name).name for name in archive.namelist()} > expected > {"table1.csv"}
        assert b"A divergence that ranks shifts well" in archive.read("report/report.html")


def test_each_rule_has_its_resources_and_a_sites_defaults_hold(finished, tmp_path):
    probe = """include: OURS
rule probe:
    input: rules.publish.input
    run:
        import json
        names = "slurm_account", "slurm_partition", "gpu"
        print(json.dumps({j.name: [j.resources.get(n) for n in names] for j in workflow.dag.jobs}))
        assert all(rule.docstring for rule in workflow.rules if rule.name != "probe")
"""
    config = finished | {"device": "auto", "cluster": {"gpu_partition": "cards"}}
    site = ["--default-resources", "slurm_account=lab", "slurm_partition=short"]
    done = own_workflow(tmp_path, config, probe, *site, "--force-use-threads", "--", "probe")
    asked = json.loads(next(line for line in done.stdout.splitlines() if line.startswith("{")))
    for rule in ("data", "features", "report"):
        assert asked[rule] == ["lab", "short", 0]
    for rule in ("train", "divergence"):
        assert asked[rule] == ["lab", "cards", 1]


def test_a_failed_fit_costs_only_the_tables_that_need_it(finished, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def broken(evidence, delta, seed):\n    raise OSError('no')\n"
    )
    config = finished | {
        "study": "new",
        "analyses": ["divergences", "estimates"],
        "estimators": ["mine.py:broken"],
    }
    done = snakemake(config, tmp_path, check=False)
    assert done.returncode == 1
    tables = {name for name in tables_of(config) if name.endswith(".csv")}
    assert tables == {name for name in tables_of(finished) if name.endswith(".csv")}
    assert "estimates.csv" not in tables
