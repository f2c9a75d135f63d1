"""Stale, damaged and mislabelled results."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from studies import planned_jobs, run_here, smallest, snakemake, stored, tables_of

from shiftbound.pipeline.cache import code, environment, explanation, provenance
from shiftbound.pipeline.cache.store import Damaged, Store, Stored
from shiftbound.pipeline.execution import worker
from shiftbound.pipeline.planning.invariant_fits import Design
from shiftbound.pipeline.workflow import prepare


def keys(config, kind):
    return {task.address for task in prepare(config).tasks if task.kind == kind}


def digest_of(file):
    return code.code_digest(code.code_files(str(file)))


def test_a_default_that_a_task_reads_is_code(tmp_path, monkeypatch):
    config = smallest(tmp_path, analyses=["estimates"], estimators=["proxy_risk"])
    before, read = keys(config, "estimate"), Path.read_bytes

    def edited(path):
        if path.parts[-2:] != ("settings", "proxy.py"):
            return read(path)
        return read(path).replace(b"penalty: PositiveFloat = ", b"penalty: PositiveFloat = 1")

    monkeypatch.setattr(Path, "read_bytes", edited)
    assert keys(config, "estimate").isdisjoint(before)


@pytest.mark.parametrize("place", ["beside", "on the path", "installed from a folder"])
def test_imports_are_followed_through_the_users_own_package(tmp_path, monkeypatch, place):
    root = tmp_path / {"beside": "", "on the path": "src"}.get(place, "site-packages")
    (root / "lab/models").mkdir(parents=True)
    (root / "lab/__init__.py").write_text("")
    (root / "lab/models/__init__.py").write_text("from .wide import width\n")
    (root / "lab/models/wide.py").write_text("from ..constants import width\n")
    (constants := root / "lab/constants.py").write_text("width = 1\n")
    (plugin := tmp_path / "plugin.py").write_text("import numpy\nfrom lab.models import width\n")
    if place != "beside":
        monkeypatch.setattr(sys, "path", [*sys.path, str(root)])
    if place == "installed from a folder":
        assert [file.name for file in code.code_files(str(plugin))] == ["plugin.py"]  # a release
        (root / "lab-1.dist-info").mkdir()
        (root / "lab-1.dist-info/direct_url.json").write_text('{"dir_info": {}}')
        (root / "lab-1.dist-info/RECORD").write_text("lab/__init__.py,,\n")
        code._installed_from_source.cache_clear()
    first = digest_of(plugin)
    assert len(code.code_files(str(plugin))) == 5
    constants.write_text("width = 2\n")
    assert digest_of(plugin) != first


def test_a_declared_file_enters_the_keys_of_the_code_that_reads_it(tmp_path):
    (plugin := tmp_path / "plugin.py").write_text("def network(shape, classes): ...\n")
    (widths := tmp_path / "widths.txt").write_text("8")
    config = smallest(
        tmp_path, models=["linear", f"{plugin}:network"], code_depends_on={plugin: [widths]}
    )
    before = keys(config, "classifier")
    widths.write_text("9")
    assert len(before) == 2 and len(keys(config, "classifier") & before) == 1


def test_delta_is_in_the_key_of_only_those_estimators_that_use_it(tmp_path):
    config = smallest(tmp_path, analyses=["estimates"], estimators=["auto", "proxy_risk"])
    first, second = (
        {t.settings["method"]: t.address for t in prepare(c).tasks if t.kind == "estimate"}
        for c in (config, config | {"bounds": {"delta": 0.2}})
    )
    assert first["proxy_risk"] == second["proxy_risk"] and first["auto"] != second["auto"]


def test_seeds_do_not_follow_a_classs_name():
    class Renamed(Design):
        pass

    assert Renamed("dense", 6, 8, 256, 64).seed_name == (
        "Design(network='dense', encoder_depth=6, predictor_depth=8, width=256, predictor_width=64)"
    )


def test_a_dry_run_changes_nothing_that_a_waiting_job_reads(finished, tmp_path):
    config = finished | {"seeds": [1]}
    waiting = prepare(config)
    waiting.jobs_for(waiting.tasks)
    waiting.stamp(waiting.output("tables/models"))

    def what_jobs_read():
        patterns = "jobs/*/*.json", "stamps/**/*.json", "studies/*"
        files = [file for pattern in patterns for file in waiting.store.root.glob(pattern)]
        return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}

    before = what_jobs_read()
    other = config | {"cluster": {"gpu_partition": "cards"}, "device": "auto", "seeds": [1, 2]}
    assert "To do:" in snakemake(other, tmp_path, "--dry-run").stdout
    assert what_jobs_read() == before
    planned_jobs(other)  # nor does another study that shares the cache
    assert all(file.read_bytes() == content for file, (content, _) in before.items())


def zero(content):
    header = 8 + int.from_bytes(content[:8], "little")
    return content[:header] + bytes(len(content) - header)


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("page", zero),
        ("page", lambda content: content[:100]),
        ("classifier", lambda content: content[:-1] + bytes([content[-1] ^ 1])),
        ("dependent", lambda content: content.replace(b'divergence\\": ', b'divergence\\":-')),
    ],
)
def test_a_damaged_result_is_named_and_recomputed(finished, tmp_path, monkeypatch, kind, damage):
    monkeypatch.setattr("shiftbound.pipeline.cache.digests._TIMESTAMP_RESOLUTION_NS", -1)
    prepare(finished)  # which remembers that every result is whole
    (path,) = tmp_path.glob(f"results/cache/{kind}/*.safetensors")
    page, dates = (tmp_path / "results/tiny/report.html").read_bytes(), path.stat()
    path.write_bytes(damage(path.read_bytes()))
    os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert f"{kind}/{path.stem} is damaged" in prepare(finished).explanation
    assert run_here(finished, report=True) == {kind: 1}
    assert (tmp_path / "results/tiny/report.html").read_bytes() == page


def test_snakemake_rebuilds_a_truncated_report_and_ends(finished, tmp_path):
    (path,) = tmp_path.glob("results/cache/page/*.safetensors")
    os.truncate(path, 100)
    assert "Report: " in snakemake(finished, tmp_path).stdout
    assert (tmp_path / "results/tiny/report.html").read_text().startswith("<!doctype html>")


def test_results_from_before_a_new_install_are_not_recomputed(tmp_path):
    config = smallest(tmp_path / "results")
    snakemake(config, tmp_path)
    before = stored(config["results_dir"])
    for benchmark in tmp_path.glob("results/cache/benchmarks/*/*.tsv"):
        os.utime(benchmark, (1, 1))
    shutil.rmtree(tmp_path / ".snakemake")
    snakemake(config, tmp_path)
    assert before and before.items() <= stored(config["results_dir"]).items()


def test_damage_is_also_caught_on_reading(finished, tmp_path):
    (path,) = tmp_path.glob("results/cache/classifier/*.safetensors")
    path.write_bytes(zero(path.read_bytes()))
    with pytest.raises(Damaged):
        Store(tmp_path / "results/cache").load(f"classifier/{path.stem}")


def test_what_came_from_a_result_follows_it_when_it_is_recomputed_with_other_numbers(finished):
    study = prepare(finished)
    (address,) = (task.address for task in study.tasks if task.kind == "classifier")
    old, tables = study.store.load(address), tables_of(finished)
    arrays = {name: -array for name, array in old.arrays.items()}
    study.store.save(address, Stored(arrays, old.values, old.header), {})
    assert "rest on others that were recomputed" in prepare(finished).explanation
    assert {"errors", "dependent", "table"} < set(run_here(finished, report=True))
    assert tables_of(finished)["models.csv"] != tables["models.csv"]


def test_each_result_is_credited_to_the_versions_that_made_it(finished, tmp_path, monkeypatch):
    then = environment.versions()["torch"]
    for module in (worker, explanation):
        monkeypatch.setattr(module, "versions", lambda: environment.versions() | {"torch": "99"})
    assert f"were made with torch {then}; now it is 99" in prepare(finished).notes()[0]
    run_here(finished, report=True)
    assert provenance.earlier_provenance(tmp_path / "results/tiny")["versions"]["torch"] == then
    run_here(finished | {"seeds": [1, 100]}, report=True, figures=False)
    record = provenance.earlier_provenance(tmp_path / "results/tiny")
    assert record["versions"]["torch"] == f"{then}, 99"
    made = {(e["torch"], e["device"]): e["results"]["train"] for e in record["environments"]}
    assert made == {(then, "cpu"): 4, ("99", "cpu"): 4}


def test_a_record_names_its_dataset_domain_model_and_seed(finished, tmp_path):
    def about(kind):
        (path,) = tmp_path.glob(f"results/cache/{kind}/*.json")
        record = json.loads(path.read_text())
        return [record[name] for name in ("dataset", "domains", "model", "split_seed", "seed")]

    assert about("classifier") == ["digits", ["sklearn"], "linear", 0, 100]
    assert about("dependent") == ["digits", ["sklearn", "sklearn_noisy"], "linear", 0, 100]
    assert about("read_domain") == ["digits", ["sklearn"], None, None, None]


def test_two_files_with_one_base_name_get_a_digest_each(tmp_path):
    files = {name: tmp_path / name / "data.npz" for name in "ab"}
    for seed, file in enumerate(files.values()):
        file.parent.mkdir()
        np.savez(file, X=np.random.default_rng(seed).normal(size=(50, 2)), y=np.arange(50) % 2)
    digests = prepare(smallest(tmp_path, datasets={"own": {"files": files}})).made_from["data"]
    assert set(digests) == {"a/data.npz", "b/data.npz"} and len(set(digests.values())) == 2
