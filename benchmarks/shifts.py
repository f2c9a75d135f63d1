"""Shifts with known answers, and candidates to assess on them, for the estimator benchmark.

The set-up: a candidate trains on 70% of at most 2,000 source rows, the other 30% are its labelled
validation rows, and a target has at most 1,500 rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier

from shiftbound._support.seeds import derive_seed
from shiftbound.networks.cnn import cnn
from shiftbound.networks.dense import linear, mlp
from shiftbound.networks.divided import dense
from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.pipeline.workflow import load_features
from shiftbound.settings.proxy import InvariantSchedule
from shiftbound.training.invariant import train_invariant, with_discriminator
from shiftbound.training.samples import Labelled, Unlabelled
from shiftbound.training.supervised import train_classifier

Array = NDArray[Any]
Rows = tuple[Array, Array]
FAMILIES = {
    "office31": {"benchmark": "office31"},
    "pacs": {"benchmark": "pacs"},
    "amazon": {"benchmark": "amazon"},
    "digits": {"benchmark": "digits", "domains": ["mnist", "usps", "mnist_m", "svhn"]},
    "sentences": {"benchmark": "sentences"},
    "discourse": {"benchmark": "discourse_b", "domains": ["academic", "fiction", "news", "whow"]},
    "tabular": {},
}


@dataclass(frozen=True)
class Source:
    """A source, split in two, and its targets."""

    family: str
    name: str
    train: Rows
    validation: Rows
    targets: dict[str, Rows]
    classes: int


def sources(family: str, seed: int, data_dir: Path, results_dir: Path) -> Iterator[Source]:
    if family == "tabular":
        groups = list(_tabular_domains())
    else:
        config = {
            "data_dir": data_dir,
            "results_dir": results_dir,
            "datasets": {family: FAMILIES[family]},
        }
        groups = [load_features(config, family)]
    for domains in groups:
        classes = 1 + max(int(labels.max()) for _, labels in domains.values())
        generator = np.random.default_rng(derive_seed(family, seed))
        shuffled = {
            name: _take(rows, generator.permutation(len(rows[1]))) for name, rows in domains.items()
        }
        for name, rows in shuffled.items():
            if name == "svhn":  # too small a copy to train on
                continue
            used = min(2000, len(rows[1]))
            cut = round(0.7 * used)
            targets = {
                t: _take(shuffled[t], slice(1500)) for s, t in permutations(domains, 2) if s == name
            }
            yield Source(
                family,
                name,
                _take(rows, slice(cut)),
                _take(rows, slice(cut, used)),
                targets,
                classes,
            )


def _tabular_domains() -> Iterator[dict[str, Rows]]:
    """scikit-learn's real tables with their raw columns, cut into two populations by one column."""
    tables = {
        "cancer": (datasets.load_breast_cancer(return_X_y=True), (1, 4, 9)),
        "wine": (datasets.load_wine(return_X_y=True), (2, 7)),
        "iris": (datasets.load_iris(return_X_y=True), (1,)),
        "diabetes": (datasets.load_diabetes(return_X_y=True, scaled=False), (0, 2, 3)),
    }
    for name, ((inputs, labels), columns) in tables.items():
        labels = (labels > np.median(labels)).astype(int) if name == "diabetes" else labels
        rows, generator = (inputs.astype(np.float32), labels), np.random.default_rng(0)
        for column in columns:
            noisy = inputs[:, column] + 0.3 * inputs[:, column].std() * generator.normal(
                size=len(inputs)
            )
            high = noisy > np.median(noisy)
            yield {
                f"{name} low {column}": _take(rows, ~high),
                f"{name} high {column}": _take(rows, high),
            }
        # Instruments drift: a third of the columns get another gain and offset.
        first, second = (
            _take(rows, half) for half in np.array_split(generator.permutation(len(labels)), 2)
        )
        drifting = generator.random((2, inputs.shape[1])) < 1 / 3
        gain, offset = generator.normal(size=drifting.shape) * drifting
        moved = (
            (second[0] - inputs.mean(0)) * np.exp(0.4 * gain)
            + inputs.mean(0)
            + 1.5 * offset * inputs.std(0)
        )
        yield {name: first, f"{name} drifted": (moved.astype(np.float32), second[1])}


def class_shifts(labels: Array, generator: np.random.Generator) -> Iterator[tuple[str, Array]]:
    """Rows of a target with a majority class of 60% to 90%, and with half of the classes absent."""
    present, counts = np.unique(labels, return_counts=True)
    major = generator.choice(present, p=counts**2 / np.sum(counts**2))
    inside, outside = (
        np.flatnonzero(labels == major),
        generator.permutation(np.flatnonzero(labels != major)),
    )
    share = generator.choice([0.6, 0.75, 0.9] if len(present) > 2 else [0.75, 0.9])
    yield "majority", np.sort([*inside, *outside[: round(len(inside) * (1 - share) / share)]])
    kept = generator.choice(present, max(1, len(present) // 2), replace=False)
    yield "absent", np.flatnonzero(np.isin(labels, kept))


def cached_probabilities(source: Source, seed: int, folder: Path) -> dict[str, Array]:
    file = folder / "candidates" / f"{source.family}-{source.name}-{seed}.npz"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, **candidate_probabilities(source, seed))
    return dict(np.load(file))


def candidate_probabilities(source: Source, seed: int) -> dict[str, Array]:
    """Under `model/target`, a model's probabilities on the validation rows and then that target.

    The `copy` models are retrainings of the MLP, for the methods that compare several.
    """
    centre, spread = 0.0, 1.0
    if source.family == "tabular":  # as a pipeline with a StandardScaler would
        centre, spread = source.train[0].mean(0), source.train[0].std(0) + 1e-9
    train, validation = (
        Labelled(torch.tensor((x - centre) / spread), torch.tensor(y))
        for x, y in (source.train, source.validation)
    )
    shape, steps = train.inputs.shape[1:], -(-len(train) // 128)
    schedule = InvariantSchedule(epochs=max(15, 150 // steps), learning_rate=1e-3)
    builders = {"linear": linear, "mlp": mlp, "copy1": mlp, "copy2": mlp}
    builders |= {"cnn": cnn} if source.family == "digits" else {}
    networks = {}
    for name, build in builders.items():
        with seeded(derive_seed(seed, name)):
            start = Stack.of(build(shape, source.classes))
        shorter = {"cnn": 4, "copy2": schedule.epochs // 3}.get(name, schedule.epochs)
        rate = 1e-2 if name == "linear" and source.family == "tabular" else 1e-3
        changed = schedule.model_copy(update={"epochs": shorter, "learning_rate": rate})
        networks[name] = train_classifier(start, train, changed, derive_seed(seed, name))
    forest = RandomForestClassifier(60, random_state=seed).fit(
        train.inputs.flatten(1), train.labels
    )

    found = {}
    for target, (raw, _) in source.targets.items():
        inputs = torch.tensor((raw - centre) / spread)
        with seeded(derive_seed(seed, "dann")):
            start = with_discriminator(
                Stack.of(dense(shape, source.classes, 2, 2, 64)), inputs, seed, width=64, depth=2
            )
        adapted = train_invariant(
            start, train, validation, Unlabelled(inputs), 0.3, schedule, seed, [schedule.epochs]
        )
        both = torch.cat([validation.inputs, inputs])
        for name, network in (networks | {"dann": adapted.network}).items():
            found[f"{name}/{target}"] = network.evaluate(both)[0].softmax(1).numpy()
        found[f"forest/{target}"] = np.zeros((len(both), source.classes), np.float32)
        found[f"forest/{target}"][:, forest.classes_] = forest.predict_proba(both.flatten(1))
    return found


def _take(rows: Rows, index: Any) -> Rows:
    return rows[0][index], rows[1][index]
