import json
import os
import shutil

import numpy as np
import pytest
from studies import planned_jobs, run_here, stored, tiny

from shiftbound._support.errors import Diverged, InputError
from shiftbound.pipeline.artifacts import Artifact
from shiftbound.pipeline.cache import code, digests
from shiftbound.pipeline.cache.store import Header, Store, Stored
from shiftbound.pipeline.execution import worker
from shiftbound.pipeline.workflow import prepare
from shiftbound.settings.schedule import Schedule

FITS = {"classifier", "minimiser", "posterior", "dependent", "independent", "monte_carlo"}
OF_POSTERIOR = {"draws", "fresh_draws", "on_scores", "score_minimiser", "largest", "bound"}
AFTER_DATA = FITS | OF_POSTERIOR | {"errors", "predictions"}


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
        ({"divergence": {"monte_carlo_draws": 3}}, {"monte_carlo", "largest", "bound"}),
        ({"gibbs": {"draws": 7}}, {"draws", "bound"}),
        (
            {"gibbs": {"draws": 6, "prior_sd": 0.02}},
            {"posterior", "dependent", "monte_carlo"} | OF_POSTERIOR,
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


def test_a_job_refuses_to_store_under_changed_code(folder, monkeypatch):
    jobs, before = planned_jobs(tiny(folder, seeds=[5])), stored(folder)
    work = next(job.spec.work for job in jobs if job.key.startswith("train/"))
    calls = iter(range(10**6))  # the check at the start passes
    monkeypatch.setattr(code.CodeDigest, "matches", lambda *_: next(calls) < len(work.code))
    with pytest.raises(InputError, match="changed after this run was planned"):
        worker.Worker(Store(folder / "cache"), work).run()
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

    computed = [t for t in study.tasks if t.stage not in ("features", "bounds", "report")]
    evaluation = {"errors", "held_out_errors", "predictions", "draws"}
    joint = {"minimiser", "score_minimiser", "hold_out", "joint"}
    assert {task.kind for task in computed if sees_target_labels(task)} == evaluation | joint


def test_code_digests_ignore_comments_and_follow_imports(tmp_path):
    main, helper = tmp_path / "main.py", tmp_path / "helper.py"
    main.write_text("from helper import rate\n")
    helper.write_text("rate = 1\n")
    first = code.code_digest(code.code_files(str(main)))
    helper.write_text('"""Why."""\n\nrate = (1)  # because\n')
    assert code.code_digest(code.code_files(str(main))) == first
    helper.write_text("rate = 2\n")
    assert code.code_digest(code.code_files(str(main))) != first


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
        attempts.append((seed, schedule.learning_rate))
        if schedule.learning_rate > 0.3:
            raise Diverged
        return Artifact()

    assert worker.restarting(fit, {"seed": 1, "schedule": Schedule(learning_rate=1)}).restarts == 4
    seeds, rates = zip(*attempts, strict=True)
    assert (len(set(seeds)), rates) == (5, (1, 1, 1, 0.5, 0.25))
    with pytest.raises(InputError, match="diverged 26 times"):
        worker.restarting(fit, {"seed": 1, "schedule": Schedule(learning_rate=1e30)})


def test_the_store_keeps_a_readable_record_and_refuses_nan(tmp_path):
    store, arrays = Store(tmp_path), {"x": np.eye(3)[:, ::2]}
    store.save("kind/a", Stored(arrays, {"risk": 0.5}, Header()), {"settings": {"rate": 1}})
    assert np.array_equal(store.load("kind/a").arrays["x"], np.eye(3)[:, ::2])
    record = json.loads((tmp_path / "kind/a.json").read_text())
    assert (record["format"], record["settings"]) == (2, {"rate": 1})
    with pytest.raises(ValueError, match="not JSON compliant"):
        store.save("kind/b", Stored({}, {"risk": float("nan")}, Header()), {})
    assert not store.path("kind/b").exists()


def test_a_job_goes_before_those_that_wait_for_it(tmp_path):
    study = prepare(tiny(tmp_path))
    (last,) = study.jobs_for([study.plan.page])
    priorities = study.packer.priorities()
    assert priorities[last.key] == last.seconds == min(priorities.values())
    for job in study.packer.jobs.values():
        waiting = [later for later in study.packer.jobs.values() if job in later.after]
        longest_wait = max((priorities[later.key] for later in waiting), default=0)
        assert priorities[job.key] == pytest.approx(job.seconds + longest_wait)
