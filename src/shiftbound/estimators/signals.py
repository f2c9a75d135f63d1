"""Several estimates of a classifier's error, and signs of which kind of shift this is.

Each estimate is the source error plus a change from source to target, so all are right when
nothing has shifted. Two need only the classifier's outputs:

- `confidence` follows its calibrated confidence;
- `balanced` is the cost of giving its predictions the source's class shares.

Four come from check models on the features. They differ in how they read the move of the mean:

- `plain` takes it as real, which is right when class shares shift;
- `adjusted` removes the part of it that no change of class shares could explain;
- `aligned` removes all of it, and teaches itself the target under the source's class shares;
- `vote` counts that last model's disagreements, where the others use its probabilities.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax

from shiftbound.estimators.calibration import calibrated, inverse_temperature
from shiftbound.estimators.evidence import Array, Evidence, Shift, Source, remembered
from shiftbound.measures.check_model import MAX_ROWS, SourceModel, TargetModel

_WEAKNESS = 0.1
_BLUR = 0.05


@dataclass(frozen=True)
class Signals:
    basis: Literal["features", "outputs"]
    estimates: Array
    context: Array
    """A drop in confidence, then measures of how far the class shares seem to have moved."""
    row_doubts: Array
    """For each estimate and target row, a probability of a mistake."""


@dataclass(frozen=True)
class _SourceSide:
    model: SourceModel
    class_means: Array
    sharpness: float
    probabilities: Array
    """Left-out, on the first of the labelled rows."""


def signals(evidence: Evidence) -> Signals:
    of_outputs = _of_outputs(evidence)
    if not _features_inform(evidence):
        return of_outputs
    shift, source, target = evidence.shift, evidence.on_source, evidence.on_target
    on_source, (views, context) = _source_side(shift.source).probabilities, _target_side(shift)
    doubts = np.array([1 - target.of_decision(view) for view in views])
    changes = doubts.mean(1) - np.mean(1 - source.of_decision(on_source))
    overruled = np.mean(views[-1].argmax(1) != target.decisions)
    overruled -= np.mean(on_source.argmax(1) != source.decisions[: len(on_source)])
    estimates = (evidence.source_error + np.append(changes, overruled)).clip(0, 1)
    row_doubts = np.vstack([of_outputs.row_doubts, doubts[[0, 1, 2, 2]]])
    return Signals("features", np.append(of_outputs.estimates, estimates), context, row_doubts)


def _of_outputs(evidence: Evidence) -> Signals:
    source, sides = evidence.shift.source, (evidence.on_source, evidence.on_target)
    shares = np.bincount(source.labels, minlength=source.classes) / len(source.labels)
    on_source, on_target = (
        np.array(
            [1 - side.of_decision(values), 1 - side.of_decision(values * _balanced(values, shares))]
        )
        for side, values in zip(sides, calibrated(evidence), strict=True)
    )
    changes = on_target.mean(1) - on_source.mean(1)
    before, after = (
        np.bincount(s.decisions, minlength=source.classes) / len(s.decisions) for s in sides
    )
    context = np.array([changes[0], np.abs(after - before).sum() / 2])
    return Signals("outputs", (evidence.source_error + changes).clip(0, 1), context, on_target)


def _balanced(probabilities: Array, shares: Array) -> Array:
    """Soft assignments of rows to classes that have these shares, by Sinkhorn's iteration."""
    affinity = np.exp((probabilities - 1) / _BLUR)
    fitted, factors = affinity[:MAX_ROWS], np.ones(len(shares))
    for _ in range(200):
        factors = (shares + 1e-9) / np.mean(fitted / (fitted @ factors)[:, None], axis=0)
    return np.asarray(affinity * factors / (affinity @ factors)[:, None])


def _features_inform(evidence: Evidence) -> bool:
    """Not if there are none, or if the classifier sees far more in them than the check model."""
    source = evidence.shift.source
    if source.features is None:
        return False
    predicted = _source_side(source).probabilities.argmax(1)
    check_error = float(np.mean(predicted != source.labels[: len(predicted)]))
    return check_error <= 1.5 * evidence.source_error + _WEAKNESS


@remembered
def _source_side(source: Source) -> _SourceSide:
    assert source.features is not None
    inputs, labels = source.features[:MAX_ROWS], source.labels[:MAX_ROWS]
    unseen = len(labels)
    if source.train:
        inputs = np.concatenate([inputs, source.train[0][: MAX_ROWS - unseen]])
        labels = np.concatenate([labels, source.train[1][: MAX_ROWS - unseen]])
    model = SourceModel(inputs, labels, source.classes)
    means = np.array([inputs[labels == label].mean(0) for label in np.flatnonzero(model.shares)])
    sharpness = inverse_temperature(model.left_out[:unseen], labels[:unseen], most=60)
    probabilities = softmax(sharpness * model.left_out[:unseen], axis=1)
    return _SourceSide(model, means - model.centre, sharpness, probabilities)


@remembered
def _target_side(shift: Shift) -> tuple[list[Array], Array]:
    """The probabilities of the plain, adjusted and aligned check models, and the context."""
    assert shift.target_features is not None
    source, inputs = _source_side(shift.source), shift.target_features
    model, centre = source.model, inputs.mean(0)
    shares = _closest_mixture(source.class_means, centre - model.centre)
    centred = TargetModel(model, inputs, centre)
    scores = [
        model.scores(inputs, model.centre, model.rows, model.weights),
        model.scores(inputs, centre - shares @ source.class_means, model.rows, model.weights),
        centred.scores(rounds=6, balance=1),
    ]
    views = [softmax(source.sharpness * values, axis=1) for values in scores]
    untaught = softmax(source.sharpness * centred.fitted_scores, axis=1)
    predicted = np.bincount(views[0].argmax(1), minlength=len(model.shares)) / len(inputs)
    context = [
        source.probabilities.max(1).mean() - untaught.max(1).mean(),
        np.abs(predicted - model.shares).sum() / 2,
        np.abs(shares - model.shares[model.shares > 0]).sum() / 2,
    ]
    return views, np.array(context)


def _closest_mixture(class_means: Array, move: Array) -> Array:
    """The class shares under which the source's mean would come closest to the target's."""
    heavy = 100 * float(np.linalg.norm(class_means)) + 1e-6  # holds the sum of the shares at 1
    system = np.vstack([class_means.T, np.full(len(class_means), heavy)])
    return np.asarray(nnls(system, np.append(move, heavy))[0], np.float32)
