"""What the check models say of a classifier: four estimates, and what kind of shift this is.

Each estimate is the source error plus a change from source to target, so all four are right when
nothing has shifted. They differ in how they read the move of the target's mean:

- `plain` takes it as real, which is right when class shares shift;
- `adjusted` removes the part of it that no change of class shares could explain;
- `aligned` removes all of it, and teaches itself the target under the source's class shares;
- `vote` counts that last model's disagreements, where the others use its probabilities.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax

from shiftbound.estimators.calibration import inverse_temperature, log_probabilities
from shiftbound.estimators.evidence import Array, Evidence, Outputs, Shift, Source, remembered
from shiftbound.measures.check_model import MAX_ROWS, SourceModel, TargetModel

_WEAKNESS = 0.1
_LOGIT_RANGE = 15


@dataclass(frozen=True)
class Signals:
    estimates: Array
    """Plain, adjusted, aligned and vote."""
    context: Array
    """The drop in the centred check model's confidence, and two measures of how far the class
    shares seem to have moved: from its predictions, and from the target's mean."""
    row_doubts: Array
    """For each estimate and target row, the check model's probability of a mistake."""


@dataclass(frozen=True)
class _SourceSide:
    model: SourceModel
    class_means: Array
    sharpness: float
    probabilities: Array
    """Left-out, on the first of the labelled rows."""


def signals(evidence: Evidence) -> Signals:
    shift = _informative_shift(evidence)
    on_source, (views, context) = _source_side(shift.source).probabilities, _target_side(shift)
    source, target = evidence.on_source, evidence.on_target
    doubts = np.array([1 - target.of_decision(view) for view in views])
    changes = doubts.mean(1) - np.mean(1 - source.of_decision(on_source))
    overruled = np.mean(views[-1].argmax(1) != target.decisions)
    overruled -= np.mean(on_source.argmax(1) != source.decisions[: len(on_source)])
    estimates = evidence.source_error + np.append(changes, overruled)
    return Signals(estimates.clip(0, 1), context, doubts[[0, 1, 2, 2]])


def _informative_shift(evidence: Evidence) -> Shift:
    """The features, unless there are none or the classifier sees far more in them than the check
    model can. Then the classifier's own logits take their place.
    """
    source = evidence.shift.source
    if source.features is not None:
        predicted = _source_side(source).probabilities.argmax(1)
        check_error = np.mean(predicted != source.labels[: len(predicted)])
        if check_error <= 1.5 * evidence.source_error + _WEAKNESS:
            return evidence.shift
    return Shift(_source_of_logits(evidence.on_source, source), _logits(evidence.on_target))


@remembered
def _source_of_logits(outputs: Outputs, source: Source) -> Source:
    return Source(source.labels, source.classes, _logits(outputs))


def _logits(outputs: Outputs) -> Array:
    values = log_probabilities(outputs.probabilities).clip(-_LOGIT_RANGE)
    return np.asarray(values - values.mean(1, keepdims=True), np.float32)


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
