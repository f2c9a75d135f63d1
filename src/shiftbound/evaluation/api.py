"""The two ways to ask how wrong a classifier is on unlabelled rows."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from shiftbound._support.errors import InputError
from shiftbound.evaluation.arguments import grouping_of, reading_of
from shiftbound.evaluation.arrays import as_column
from shiftbound.evaluation.assessor import Assessor
from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.monitor import Monitor
from shiftbound.evaluation.predictions import Predictions
from shiftbound.evaluation.scores import ScoreKind
from shiftbound.evaluation.summing_up import sum_up
from shiftbound.evaluation.target_labels import by_position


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
    target_labels: Any = None,
    by: Any = None,
    logits: bool | None = None,
    score_kind: ScoreKind | None = None,
    threshold: float | None = None,
    features: Sequence[Any] = (),
    ids: Sequence[Any] = (),
) -> Estimate:
    """Estimate and bound a classifier's error on unlabelled rows.

    Parameters
    ----------
    model : object
        A fitted scikit-learn classifier or pipeline, an XGBoost or LightGBM booster, a torch
        module, a Hugging Face model or pipeline, or a function from rows to scores or classes.
        It is not changed. A network is judged on the input of its last linear layer.
    X_source, y_source : array-like
        Labelled rows that the model has not seen. Rows are an array, a sparse array, a pandas,
        polars or pyarrow frame, a list, or a torch `Dataset` or `DataLoader`. `y_source` may be
        None if the dataset's items end in their labels. Rows with no label are left out.
    X_target : array-like
        The unlabelled rows. Named columns are matched by name.
    train : tuple of (X, y), optional
        The rows that the model was trained on. They improve the check models, and a source that
        overlaps them is refused.
    other_models : sequence, default=()
        More models with the same classes, for `gde` and `agreement_on_the_line`.
    method : str, default="auto"
        `auto`, a baseline such as `cbpe`, `atc` or `cot`, or your own as `my_file.py:name`.
    delta : float, default=0.05
        The chance that a bound may fail.
    seed : int, default=0
        Seeds the sampling of rows and any check model.
    classes : sequence, optional
        The labels' name for each column of scores. By default the model's own names; else 0, 1,
        ... if the labels are such numbers; else the sorted labels.
    target_labels : mapping, Series or array, optional
        Labels of a uniform random sample of the target, which make the bounds proved. A mapping's
        keys are positions, a Series aligns on the target's index, and an array has one value per
        row. None, NaN and `NA` are no label.
    by : str or array-like, optional
        A column of the target, or a value for each row. It fills `.groups`, and changes nothing
        else.
    logits : bool, optional
        Short for `score_kind="logits"`, or if False, `"probabilities"`.
    score_kind : {"probabilities", "percentages", "log_probabilities", "logits"}, optional
        By default it is settled from the scores, or they are refused.
    threshold : float, optional
        With two classes, decide the second from this score on. Between 0 and 1 it is a
        probability; otherwise it is on the scores' own scale.
    features, ids : sequence, default=()
        Columns that are features though they look like an ID or a time, and the reverse.

    Returns
    -------
    Estimate

    Raises
    ------
    InputError
        If an argument cannot be used. The message names the cause and the remedy.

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
    monitor = Monitor(
        model,
        X_source,
        y_source,
        train=train,
        other_models=other_models,
        method=method,
        delta=delta,
        seed=seed,
        classes=classes,
        logits=logits,
        score_kind=score_kind,
        threshold=threshold,
        features=features,
        ids=ids,
    )
    return monitor.estimate(X_target, by=by, target_labels=target_labels)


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
    target_labels: Any = None,
    by: Any = None,
    logits: bool | None = None,
    score_kind: ScoreKind | None = None,
    threshold: float | None = None,
    features: Sequence[Any] = (),
    ids: Sequence[Any] = (),
) -> Estimate:
    """As `estimate`, from a model's saved outputs.

    Parameters
    ----------
    source, target : array-like or Predictions
        Scores or classes; or `Predictions`, to give both or to add features. A frame's column
        names are the classes if they match the labels.
    y_source : array-like
        The source's labels.
    other_models : sequence of tuple, default=()
        For each, its `(source, target)` in the same form.
    train, method, delta, seed, classes, target_labels, by
        As in `estimate`.
    logits, score_kind, threshold, features, ids
        Likewise.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> scores, labels = [0.9, 0.8, 0.3, 0.1] * 25, ["yes", "yes", "yes", "no"] * 25
    >>> result = estimate_from_predictions(scores, labels, scores, method="doc")
    >>> round(result.error, 2)
    0.25
    """
    source, target = _wrapped(source), _wrapped(target)
    reading = reading_of(classes, logits, score_kind, threshold, features, ids)
    if any(not isinstance(pair, tuple | list) or len(pair) != 2 for pair in other_models):
        raise InputError("other_models: give each as the pair of its outputs on source and target.")
    others = [(_wrapped(first), _wrapped(second)) for first, second in other_models]
    labels = as_column(y_source, "y_source")
    assessor = Assessor(
        source, labels, reading, train=train, others=[first for first, _ in others], seed=seed
    )
    assessor.check_alignment(_indexed(source), labels)
    rows = assessor.read(target, [second for _, second in others])
    index = getattr(_indexed(target), "index", None)
    known = None if target_labels is None else by_position(target_labels, len(rows), index)
    grouping = grouping_of(by, source.features, target.features)
    return sum_up(assessor, rows, method, delta, known, grouping)


def _wrapped(outputs: Any) -> Predictions:
    return outputs if isinstance(outputs, Predictions) else Predictions(outputs)


def _indexed(side: Predictions) -> pd.DataFrame | pd.Series | None:
    """The first part that has an index. The features' is the likeliest to be the rows' own."""
    parts = (side.features, side.scores, side.decisions)
    return next((part for part in parts if isinstance(part, pd.DataFrame | pd.Series)), None)
