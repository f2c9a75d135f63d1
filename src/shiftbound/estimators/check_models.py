"""Second opinions on each row's class, from models fitted on the source's features.

Each gives calibrated class probabilities for source rows that it did not fit, and for new rows.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import sparse
from scipy.special import softmax

from shiftbound.estimators.calibration import inverse_temperature
from shiftbound.estimators.evidence import Array, Shift, Source, remembered
from shiftbound.estimators.priors import class_priors
from shiftbound.measures.check_model import MAX_ROWS, SourceModel, TargetModel

_TREES, _FOREST_ROWS, _FOREST_WORK, _MOST_FOREST_CLASSES = 60, 3000, 50_000, 50
_SELF_TAUGHT_ROWS, _MOST_SHARPENING = 700, 60.0


class CheckModel(ABC):
    on_source: Array
    """Probabilities for the first rows of the source, each from a fit that left it out."""

    @abstractmethod
    def scores(self, rows: Array) -> Array: ...

    def probabilities(self, scores: Array) -> Array:
        return np.asarray(softmax(np.float32(self._sharpness) * scores.astype(np.float32), axis=1))

    def _calibrate(self, left_out: Array, source: Source) -> None:
        left_out = left_out[: len(source.labels)]
        self._sharpness = inverse_temperature(
            left_out, source.labels[: len(left_out)], _MOST_SHARPENING
        )
        self.on_source = self.probabilities(left_out)


class KernelRidge(CheckModel):
    """Suits embeddings, pixels and words."""

    def __init__(self, source: Source) -> None:
        rows, labels = _labelled_rows(source, MAX_ROWS)
        self._model = SourceModel(rows, labels, source.classes)
        # Rows are held to the source's range: a column that never varied cannot mislead.
        self._range = rows.min(0), rows.max(0)
        self._calibrate(self._model.left_out, source)

    def scores(self, rows: Array) -> Array:
        model = self._model
        return model.scores(rows.clip(*self._range), model.centre, model.rows, model.weights)

    def self_taught_scores(self, rows: Array) -> Array:
        """After centring the rows on their own mean, and learning from their clusters."""
        centre = self._model.centre
        centred = (rows - rows.mean(0) + centre).clip(*self._range)
        return TargetModel(self._model, centred, centred.mean(0), _SELF_TAUGHT_ROWS).scores(
            balance=1
        )


class Forest(CheckModel):
    """Extremely randomised trees, which suit tables."""

    def __init__(self, source: Source) -> None:
        from sklearn.ensemble import ExtraTreesClassifier

        assert source.features is not None
        # A split tries the square root of the columns, so wide rows are rationed.
        affordable = round(_FOREST_WORK / np.sqrt(source.features.shape[1]))
        rows, labels = _labelled_rows(source, min(_FOREST_ROWS, affordable))
        self._classes = source.classes
        self._forest = ExtraTreesClassifier(_TREES, bootstrap=True, random_state=0)
        self._forest.fit(np.asfortranarray(rows), labels)
        left_out = np.ones((_TREES, len(rows)), bool)
        for unseen, seen in zip(left_out, self._forest.estimators_samples_, strict=True):
            unseen[seen] = False
        self._calibrate(self._log_votes(rows, left_out), source)

    def scores(self, rows: Array) -> Array:
        return self._log_votes(rows, np.ones((_TREES, 1), bool))

    def _log_votes(self, rows: Array, voting: Array) -> Array:
        rows = np.ascontiguousarray(rows, np.float32)
        votes = sum(
            tree.tree_.predict(rows) * may_vote[:, None]
            for tree, may_vote in zip(self._forest.estimators_, voting, strict=True)
        )
        shares = np.zeros((len(rows), self._classes))
        shares[:, self._forest.classes_] = votes / voting.sum(0).clip(1)[:, None]
        return np.asarray(np.log(shares + 0.02 / self._classes))


class ClassMeans(CheckModel):
    """The nearest class mean, which needs only a few rows of each class."""

    def __init__(self, source: Source) -> None:
        rows, labels = _labelled_rows(source, None)
        places = np.arange(len(rows))
        members = sparse.csr_array(
            (np.ones(len(rows), np.float32), (labels, places)), (source.classes, len(rows))
        )
        counts = members.sum(1)
        means = members @ rows / counts.clip(1)[:, None]
        self._means = np.where(counts[:, None] > 0, means, rows.mean(0))
        self._unit = float(np.sqrt(rows.shape[1]) * rows.var(0).mean()) + 1e-12
        left_out, own = self.scores(rows), counts[labels]
        # Without the row, its class's mean is farther from it by n / (n - 1).
        left_out[places, labels] = np.where(
            own > 1, left_out[places, labels] * (own / (own - 1).clip(1)) ** 2, left_out.mean(1)
        )
        self._calibrate(left_out, source)

    def scores(self, rows: Array) -> Array:
        from sklearn.metrics.pairwise import euclidean_distances

        return np.asarray(euclidean_distances(rows, self._means, squared=True) / -self._unit)


@remembered
def kernel_ridge(source: Source) -> KernelRidge:
    return KernelRidge(source)


@remembered
def second_check_model(source: Source) -> CheckModel:
    """A forest, unless its classes would be so many that they fill memory, or have a row each."""
    is_few = source.classes <= min(_MOST_FOREST_CLASSES, len(source.labels) / 2)
    return Forest(source) if is_few else ClassMeans(source)


@remembered
def on_target(shift: Shift, model: CheckModel) -> Array:
    assert shift.target_features is not None
    return model.probabilities(model.scores(shift.target_features))


@remembered
def self_taught_on_target(shift: Shift) -> Array:
    assert shift.target_features is not None
    model = kernel_ridge(shift.source)
    return model.probabilities(model.self_taught_scores(shift.target_features))


def skill(probabilities: Array, source: Source) -> float:
    """The Brier skill on the source's first rows: 1 is perfect, and 0 no better than the priors."""
    labels = source.labels[: len(probabilities)]
    priors = class_priors(labels, source.classes)
    of_label = probabilities[np.arange(len(labels)), labels].mean()
    brier = 1 - 2 * of_label + np.square(probabilities).sum(1).mean()
    return float(1 - brier / (1 - priors @ priors + 1e-6))


def _labelled_rows(source: Source, most: int | None) -> tuple[Array, Array]:
    """The source's rows, then those that the model was trained on."""
    assert source.features is not None
    parts = [(source.features, source.labels), *([source.train] if source.train else [])]
    rows, labels = (np.concatenate([part[i][:most] for part in parts])[:most] for i in (0, 1))
    return rows, labels
