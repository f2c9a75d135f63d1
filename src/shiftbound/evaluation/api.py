"""The two ways to ask how wrong a classifier is on unlabelled rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from shiftbound._support.errors import InputError
from shiftbound.evaluation.arrays import row_count, with_columns_of
from shiftbound.evaluation.assessor import Assessor
from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.predictions import Predictions, predict


def estimate(
    model: Any,
    X_source: Any,
    y_source: Any,
    X_target: Any,
    *,
    train: tuple[Any, Any] | None = None,
    other_models: Sequence[Any] = (),
    method: str = "auto",
    delta: float = 0.05,
    seed: int = 0,
    classes: Sequence[Any] | None = None,
    target_labels: Mapping[int, Any] | None = None,
) -> Estimate:
    """Estimate and bound a classifier's error on unlabelled rows.

    Parameters
    ----------
    model
        A fitted scikit-learn classifier or pipeline, a torch module, or a function from rows to
        probabilities, logits or classes. It is not changed.
    X_source, y_source
        Labelled rows that the model has not seen: NumPy, pandas, sparse, tensors or lists.
    X_target
        The unlabelled rows.
    train
        `(X, y)` that the model was trained on. They make the check models better.
    other_models
        More models with the same classes, for `gde` and `agreement_on_the_line`.
    method
        `auto`, or a rival; see docs/estimators.md.
    delta
        The chance that the ceiling may fail.
    classes
        The class of each output column. By default the model's `classes_`, else 0, 1, ... if the
        labels are such numbers, else the sorted labels.
    target_labels
        The labels of a uniform random sample of the target, by position.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.svm import SVC
    >>> X, y = load_digits(return_X_y=True)
    >>> model = SVC().fit(X[::3], y[::3])
    >>> result = estimate(model, X[1::3], y[1::3], X[2::3] + 5)
    >>> result.source_error < result.error < result.upper
    True
    """
    for name, rows in (("X_source", X_source), ("X_target", X_target)):
        if not row_count(rows, name):
            raise InputError(f"{name} has no rows.")
    sides = X_source, with_columns_of(X_source, X_target, "X_target")
    source, target = (replace(predict(model, rows), features=rows) for rows in sides)
    classes = getattr(model, "classes_", None) if classes is None else classes
    logits = None
    if hasattr(model, "decision_function") or hasattr(model, "predict_proba"):
        logits = not hasattr(model, "predict_proba")
    assessor = Assessor(
        source,
        y_source,
        target,
        train=train,
        classes=classes,
        logits=logits,
        seed=seed,
        others=[tuple(predict(other, rows) for rows in sides) for other in other_models],
    )
    return assessor.estimate(method, delta, target_labels=target_labels)


def estimate_from_predictions(
    source: Any,
    y_source: Any,
    target: Any,
    *,
    train: tuple[Any, Any] | None = None,
    other_models: Sequence[tuple[Any, Any]] = (),
    method: str = "auto",
    delta: float = 0.05,
    seed: int = 0,
    classes: Sequence[Any] | None = None,
    target_labels: Mapping[int, Any] | None = None,
    logits: bool | None = None,
) -> Estimate:
    """As `estimate`, from saved outputs.

    Parameters
    ----------
    source, target
        Probabilities or logits; or `Predictions`, to add features or the decisions actually made.
        A DataFrame's column names are taken as the classes if they match the labels.
    other_models
        For each, its `(source, target)` in the same form.
    logits
        Whether the scores are logits. By default they are unless they lie in [0, 1].

    Examples
    --------
    >>> scores, labels = [0.9, 0.8, 0.3, 0.1] * 25, ["yes", "yes", "yes", "no"] * 25
    >>> result = estimate_from_predictions(scores, labels, scores, method="doc")
    >>> round(result.error, 2)
    0.25
    """
    source, target = _wrapped(source), _wrapped(target)
    others = [(_wrapped(first), _wrapped(second)) for first, second in other_models]
    assessor = Assessor(
        source,
        y_source,
        target,
        train=train,
        others=others,
        classes=classes,
        logits=logits,
        seed=seed,
    )
    return assessor.estimate(method, delta, target_labels=target_labels)


def _wrapped(outputs: Any) -> Predictions:
    return outputs if isinstance(outputs, Predictions) else Predictions(outputs)
