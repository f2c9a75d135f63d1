import json
import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from studies import run_here, stored, tiny

from shiftbound._support.errors import Diverged, InputError
from shiftbound.study import digests, jobs, worker
from shiftbound.study.result import Result
from shiftbound.study.store import Store
from shiftbound.workflow import prepare

FITS = {"classifier", "minimiser", "posterior", "dependent", "independent", "monte_carlo"}
AFTER_DATA = FITS | {"errors", "draws", "bound"}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    return folder, run_here(tiny(folder))


@pytest.fixture
def folder(first_run, tmp_path):
    """A finished study, moved to a new place."""
    return shutil.copytree(first_run[0], tmp_path / "results")


@pytest.mark.parametrize(
    ("changes", "rerun"),
    [
        ({}, set()),
        ({"study": "other", "seeds": [100, 100], "resources": {"train": {"mem_mb": 9}}}, set()),
        ({"training": {"epochs": 4.0, "learning_rate": "1e-2"}}, set()),
        ({"analyses": ["divergences", "bounds"]}, set()),
        ({"bounds": {"delta": 0.01}}, {"bound"}),
        ({"divergence": {"monte_carlo_draws": 3}}, {"monte_carlo", "bound"}),
        ({"gibbs": {"draws": 7}}, {"draws", "bound"}),
        (
            {"gibbs": {"draws": 6, "prior_sd": 0.02}},
            {"posterior", "draws", "dependent", "monte_carlo", "bound"},
        ),
        ({"adaptability": {"training": {"epochs": 5}}}, {"minimiser", "bound"}),
        ({"training": {"epochs": 4, "learning_rate": 0.02}}, AFTER_DATA),
    ],
)
def test_a_change_reruns_only_what_it_touches(folder, changes, rerun):
    assert set(run_here(tiny(folder, **changes))) == rerun
    assert not run_here(tiny(folder))


def test_a_new_seed_runs_only_its_own_fits(folder, first_run):
    expected = {kind: count for kind, count in first_run[1].items() if kind in AFTER_DATA}
    assert run_here(tiny(folder, seeds=[7, 100])) == expected


def test_pairs_share_source_models_and_symmetric_fits(tmp_path):
    counts = run_here(tiny(tmp_path, {"pairs": []}, analyses=["bounds"]))
    assert [counts[kind] for kind in ("errors", "classifier", "minimiser", "independent")] == [
        4,
        2,
        3,
        3,
    ]


def test_results_do_not_depend_on_what_else_runs(tmp_path, first_run):
    pairs = [["mnist", "sklearn"], ["sklearn", "sklearn_noisy"]]
    run_here(tiny(tmp_path, {"pairs": pairs}, seeds=[3, 100]))
    for path in first_run[0].glob("cache/bound/*.safetensors"):
        values = [
            Store(root / "cache").load(f"bound/{path.stem}").values
            for root in (first_run[0], tmp_path)
        ]
        assert values[0] == values[1]


def test_a_damaged_result_is_named_and_then_rebuilt(folder):
    path = next(folder.glob("cache/draws/*.safetensors"))
    path.write_bytes(path.read_bytes()[:-10])
    config = tiny(folder, bounds={"delta": 0.2})
    with pytest.raises(InputError, match="damaged"):
        run_here(config)
    assert run_here(config) == {"draws": 1, "bound": 3}


def test_a_job_refuses_to_store_under_changed_code(folder, monkeypatch):
    study, before = prepare(tiny(folder, seeds=[5])), stored(folder)
    job = next(job for job in study.jobs if job.stage == "train")
    calls = iter(range(10**6))
    description = jobs.read_job(str(study.store.root), "train", job.name)
    edited_after = len(description["code"])  # the check at the start passes
    monkeypatch.setattr(
        worker,
        "code_digest",
        lambda m: digests.code_digest(m) + "!" * (next(calls) >= edited_after),
    )
    with pytest.raises(InputError, match="changed after this run was planned"):
        worker.Worker(study.store, description).run()
    assert stored(folder) == before


def test_label_free_tasks_are_never_handed_target_labels(tmp_path):
    analyses = [
        "bounds",
        "divergences",
        "comparisons",
        "dann",
        "proxy_risk",
        "division",
        "embedding_terms",
        "early_stopping",
        "estimates",
    ]
    study = prepare(tiny(tmp_path, analyses=analyses, models=["mlp", "linear"]))

    def sees_target_labels(task):
        if task.function.endswith((":without_labels", ":read_domain")):
            return False
        return task.function.endswith(":shift_domain") or any(
            map(sees_target_labels, task.parents())
        )

    seeing = {
        t.address.split("/")[0] for job in study.jobs for t in job.tasks if sees_target_labels(t)
    }
    evaluation = {"errors", "held_out_errors", "draws", "minimiser", "hold_out", "joint"}
    assembly = {
        t.address.split("/")[0]
        for job in study.jobs
        if job.stage in ("features", "bounds", "report")
        for t in job.tasks
    }
    assert seeing - assembly == evaluation


def test_code_digests_ignore_comments_and_follow_imports(tmp_path):
    main, helper = tmp_path / "main.py", tmp_path / "helper.py"
    main.write_text("from helper import rate\n")
    helper.write_text("rate = 1\n")
    first = digests.code_digest(str(main))
    helper.write_text('"""Why."""\n\nrate = (1)  # because\n')
    assert digests.code_digest(str(main)) == first
    helper.write_text("rate = 2\n")
    assert digests.code_digest(str(main)) != first


def test_data_digests_follow_content_not_dates(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "_TIMESTAMP_RESOLUTION_NS", -1)
    file, memory = tmp_path / "data.txt", tmp_path / "memory"
    file.write_text("abc")
    first, dates = digests.content_digest(file, memory), file.stat()
    while file.stat().st_ctime_ns == dates.st_ctime_ns:
        file.touch()
    assert digests.content_digest(file, memory) == first
    file.write_text("xyz")
    os.utime(file, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert digests.content_digest(file, memory) != first


def test_a_diverged_fit_restarts_and_says_so():
    attempts = []

    def fit(seed, schedule):
        attempts.append((seed, schedule["learning_rate"]))
        if schedule["learning_rate"] > 0.3:
            raise Diverged
        return Result()

    assert worker._restarting(fit, {"seed": 1, "schedule": {"learning_rate": 1.0}}).values == {
        "restarts": 4
    }
    seeds, rates = zip(*attempts, strict=True)
    assert (len(set(seeds)), rates) == (5, (1, 1, 1, 0.5, 0.25))
    with pytest.raises(InputError, match="diverged 26 times"):
        worker._restarting(fit, {"seed": 1, "schedule": {"learning_rate": 1e30}})


def test_the_store_keeps_a_readable_record_and_refuses_nan(tmp_path):
    store = Store(tmp_path)
    store.save("kind/a", Result({"x": np.eye(3)[:, ::2]}, risk=0.5), {"settings": {"rate": 1}})
    assert np.array_equal(store.load("kind/a").arrays["x"], np.eye(3)[:, ::2])
    assert json.loads((tmp_path / "kind/a.json").read_text()) == {
        "format": 1,
        "settings": {"rate": 1},
    }
    with pytest.raises(ValueError, match="not JSON compliant"):
        store.save("kind/b", Result(risk=float("nan")), {})
    assert "kind/b" not in store


def test_a_short_job_goes_first_if_a_long_one_waits_for_it(tmp_path):
    def job(name, seconds):
        return jobs.Job("train", name, [SimpleNamespace(seconds=seconds)])

    short, middling, long, last = planned = [*map(job, "abcd", (1, 5, 9, 2))]
    waits = [(short, []), (middling, []), (long, [short]), (last, [middling, long])]
    needs = {
        job.key: {"after": [f"jobs/{earlier.key}.done" for earlier in before]}
        for job, before in waits
    }
    assert [*jobs.priorities(planned, needs).values()] == [12, 7, 11, 2]

    study = prepare(tiny(tmp_path))
    assert min(study.priorities, key=study.priorities.get) == study.jobs[-1].key
    assert max(study.priorities, key=study.priorities.get).startswith("data/")
