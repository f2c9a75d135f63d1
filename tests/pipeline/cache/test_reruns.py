"""After each edit: exactly which fits run, and that the tables equal a clean run's."""

import os
import shutil

import numpy as np
import pytest
from studies import run_here, tables_of, tiny
from synthetic import blobs

from shiftbound.pipeline.workflow import prepare

FITS = ("classifier", "minimiser", "posterior", "dependent", "independent")
OF_TWO_DOMAINS = {"classifier": 2, "minimiser": 1, "posterior": 2, "dependent": 2, "independent": 1}
TWICE = {kind: 2 * count for kind, count in OF_TWO_DOMAINS.items()}


def save(folder, name, seed):
    sample = blobs(60, seed=seed)
    np.savez(folder / name, X=sample.inputs.numpy(), y=sample.labels.numpy())


def study(folder, domains="ab", **changes):
    """A user's reader, so that the data are plain files that can be edited."""
    reader = {
        "function": f"{folder.parent}/reader.py:read",
        "path": str(folder / "data"),
        "modality": "pixels",
    }
    config = tiny(
        folder / "results", seeds=[1, 2], analyses=["bounds"], scenarios=["single_source"]
    )
    config |= {
        "divergence": {"monte_carlo_models": []},
        "datasets": {"own": {"reader": reader, "domains": [*domains]}},
    }
    return config | changes


@pytest.fixture(scope="module", autouse=True)
def without_figures():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("shiftbound.pipeline.planning.outputs.Outputs.figure", lambda *_: None)
        yield


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reruns") / "first"
    (folder / "data").mkdir(parents=True)
    (folder.parent / "reader.py").write_text(
        "import numpy as np\nfrom shiftbound.data.domain import Domain\n\n"
        "def read(path, domain):\n"
        "    rows = np.load(path / f'{domain}.npz')\n"
        "    return Domain(50 * rows['X'].reshape(-1, 1, 2, 3), rows['y'], ('x', 'y', 'z'))\n"
    )
    for seed, name in enumerate("abc"):
        save(folder / "data", name, seed)
    run_here(study(folder), report=True)
    return folder


def replace_under_an_older_date(folder):
    save(folder / "data", "b", 9)
    os.utime(folder / "data/b.npz", (1, 1))


def delete(pattern):
    return lambda folder: [path.unlink() for path in folder.glob(f"results/cache/{pattern}")]


@pytest.mark.parametrize(
    ("edit", "changes", "fits", "reason"),
    [
        (None, {}, {}, "Every result is in the cache"),
        (None, {"seeds": [1, 2, 3]}, OF_TWO_DOMAINS, "seeds went from [1, 2] to [1, 2, 3] in own"),
        (None, {"seeds": [2]}, {}, "To do: 0 fits"),
        (None, {"seeds": [2, 1], "domains": "ba"}, {}, "Every result is in the cache"),
        (
            None,
            {"domains": "abc"},
            TWICE
            | {"classifier": 2, "posterior": 2, "minimiser": 4, "dependent": 8, "independent": 4},
            "domains went from",
        ),
        (None, {"domains": "ac"}, TWICE | {"classifier": 2, "posterior": 2}, "domains went from"),
        (
            None,
            {"training": {"epochs": 4, "learning_rate": 1}},
            TWICE,
            "training.learning_rate went from 0.01 to 1.0",
        ),
        (
            None,
            {"training": {"epochs": 4.0, "decay_factor": "1e-1"}},
            {},
            "Every result is in the cache",
        ),
        (None, {"bounds": {"delta": 0.1}}, {}, "bounds.delta went from 0.05 to 0.1"),
        (replace_under_an_older_date, {}, TWICE, "the data in data changed"),
        (lambda folder: (folder / "data/a.npz").touch(), {}, {}, "Every result is in the cache"),
        (delete("posterior/*"), {}, {"posterior": 4}, "To do: 4 fits"),
        (delete("[pb]o[su]*/*"), {"bounds": {"delta": 0.1}}, {"posterior": 4}, "To do: 4 fits"),
        (delete("jobs/*/*"), {}, {}, "Every result is in the cache"),
    ],
)
def test_an_edit_to_a_moved_study(finished, request, edit, changes, fits, reason):
    folder = shutil.copytree(
        finished, finished.with_name(f"case{request.node.callspec.indices['edit']}")
    )
    if edit:
        edit(folder)
    config = study(folder, **changes)
    assert reason in prepare(config).explanation
    assert {kind: n for kind, n in run_here(config, report=True).items() if kind in FITS} == fits
    clean = config | {"results_dir": str(folder / "clean")}
    run_here(clean, report=True)
    assert tables_of(config) == tables_of(clean)
    if not edit:  # going back costs nothing
        assert not run_here(study(folder), report=True)
