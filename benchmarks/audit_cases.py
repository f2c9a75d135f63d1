"""Shifted targets with known labels, and the label-free findings that guide their audits.

A model trains on 60% of at most 3,000 rows of the first domain, and the other 40% are its source.
It is a logistic regression or a random forest, in turn.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import shiftbound
from shiftbound.evaluation.audit.guide import Guide
from shiftbound.features.feature_map import FeatureMap

BASELINES = ("ac", "doc", "atc", "cot", "cott")
RARE_SHARE = 0.03


@dataclass(frozen=True)
class Dataset:
    family: str
    name: str
    rows: pd.DataFrame | np.ndarray
    labels: np.ndarray
    domains: np.ndarray

    def take(self, positions):
        rows = self.rows
        return rows.iloc[positions] if isinstance(rows, pd.DataFrame) else rows[positions]

    def shuffled_domains(self) -> dict[str, np.ndarray]:
        order = np.random.default_rng(0).permutation(len(self.labels))
        return {name: order[self.domains[order] == name] for name in pd.unique(self.domains)}


@dataclass(frozen=True)
class Case:
    keys: dict[str, str]
    guide: Guide
    labels: np.ndarray
    baselines: dict[str, float]

    @property
    def wrong(self) -> np.ndarray:
        return self.labels != self.guide.decisions


def datasets(tables: Path | None, features: Path | None) -> Iterator[Dataset]:
    for file in sorted(tables.glob("*.parquet")) if tables else ():
        frame = pd.read_parquet(file)
        labels, domains = pd.factorize(frame.pop("label"))[0], frame.pop("domain").to_numpy()
        for name in frame.select_dtypes(exclude="number").columns.drop("text", errors="ignore"):
            frame[name] = frame[name].astype("category")
        yield Dataset("tables", file.stem, frame, labels, domains)
    for folder in sorted(features.iterdir()) if features else ():
        files = {file.stem: load_file(file) for file in sorted(folder.glob("*.safetensors"))}
        rows, labels = (
            np.concatenate([domain[key] for domain in files.values()])
            for key in ("inputs", "labels")
        )
        domains = np.repeat([*files], [len(domain["labels"]) for domain in files.values()])
        yield Dataset("images and text", folder.name, rows.reshape(len(rows), -1), labels, domains)


def natural_cases(dataset: Dataset, cache: Path) -> Iterator[Case]:
    """Up to three targets, of at most 1,500 rows each."""
    (_, source), *targets = dataset.shuffled_domains().items()
    train, validation = np.split(source[:3000], [round(0.6 * len(source[:3000]))])
    chosen = targets[:3] if len(targets) > 1 else 2 * targets
    for (name, target), model in zip(chosen, cycle(("linear", "forest"))):
        keys = {"family": dataset.family, "dataset": dataset.name, "target": name, "model": model}
        yield _case(keys, dataset, dataset.labels, (train, validation, target[:1500]), cache)


def rare_cases(dataset: Dataset, cache: Path) -> Iterator[Case]:
    """The second commonest class against the rest, thinned to 3%, in all other domains together.

    The threshold calls 3% of the source positive. Targets under 5,000 rows are left out.
    """
    source, *targets = dataset.shuffled_domains().values()
    labels = (dataset.labels == np.argsort(-np.bincount(dataset.labels[source]))[1]).astype(int)

    def thinned(rows):
        negatives, positives = rows[labels[rows] == 0][:9700], rows[labels[rows] == 1]
        odds = RARE_SHARE / (1 - RARE_SHARE)
        negatives = negatives[: round(len(positives) / odds)]
        return np.sort(np.r_[negatives, positives[: round(len(negatives) * odds)]])

    train, validation = np.array_split(source, 2)
    target = thinned(np.random.default_rng(0).permutation(np.concatenate(targets)))
    if len(target) >= 5000:
        keys = {
            "family": dataset.family,
            "dataset": dataset.name,
            "target": "rare",
            "model": "forest",
        }
        yield _case(keys, dataset, labels, (train, thinned(validation), target), cache)


def _case(keys, dataset, labels, parts, cache: Path) -> Case:
    file = cache / f"{keys['dataset']}-{keys['target']}-{keys['model']}.npz"
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.savez(file, **_assessed(keys, dataset, labels, *parts))
    stored = dict(np.load(file))
    baselines = json.loads(stored.pop("baselines").item())
    guide = Guide(**{name: v if v.ndim else v.item() for name, v in stored.items()})
    return Case(keys, guide, labels[parts[-1]], baselines)


def _assessed(keys, dataset, labels, train, source, target) -> dict:
    """The target's labels are not used here."""
    encode = np.asarray
    if isinstance(dataset.rows, pd.DataFrame):
        feature_map = FeatureMap(dataset.take(train))
        scaler = StandardScaler().fit(feature_map(dataset.take(train)))
        encode = (
            feature_map if "text" in dataset.rows else lambda x: scaler.transform(feature_map(x))
        )
    model = LogisticRegression(max_iter=300)
    if keys["model"] == "forest":
        model = RandomForestClassifier(60, min_samples_leaf=2, random_state=0)
    model.fit(encode(dataset.take(train)), labels[train])
    scores = np.zeros((len(source) + len(target), labels.max() + 1))
    scores[:, model.classes_] = model.predict_proba(encode(dataset.take(np.r_[source, target])))
    decisions = scores.argmax(1)
    if keys["target"] == "rare":
        decisions = (scores[:, 1] >= np.quantile(scores[: len(source), 1], 1 - RARE_SHARE)) * 1

    def estimate(method, has_features):
        sides = [
            shiftbound.Predictions(
                scores[part], decisions[part], dataset.take(rows) if has_features else None
            )
            for part, rows in ((slice(len(source)), source), (slice(len(source), None), target))
        ]
        return shiftbound.estimate_from_predictions(
            sides[0], labels[source], sides[1], method=method, classes=range(scores.shape[1])
        )

    guide = estimate("auto", has_features=True).guide()
    methods = () if keys["target"] == "rare" else BASELINES
    baselines = {method: estimate(method, has_features=False).error for method in methods}
    arrays = {field.name: getattr(guide, field.name) for field in fields(guide)}
    del arrays["contents"]
    return {name: v for name, v in arrays.items() if v is not None} | {
        "baselines": json.dumps(baselines)
    }
