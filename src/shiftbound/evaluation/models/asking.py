"""Which kind of model this is, and so how to ask it."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse

from shiftbound._support.errors import InputError
from shiftbound.data.classes import Classes
from shiftbound.evaluation.arrays import as_array, as_column, row_count
from shiftbound.evaluation.predictions import Predictions

_BLOCK_ROWS = 8192
_MANY_CLASSES = 100


def ask(model: Any, rows: Any, name: str, classes: int) -> Predictions:
    """The features are the rows themselves, or a network's own last hidden layer.

    `classes` is how many the labels have.
    """
    try:
        return _ask(model, rows, name, classes)
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"The model fails on {name}: {type(error).__name__}: {error}") from error


def is_network(model: Any) -> bool:
    torch = sys.modules.get("torch")
    return _is_pipeline(model) or (torch is not None and isinstance(model, torch.nn.Module))


def is_loader(rows: Any) -> bool:
    data = sys.modules.get("torch.utils.data")
    return data is not None and isinstance(rows, data.DataLoader | data.Dataset)


def own_classes(model: Any, labels: pd.Series) -> Sequence[Any] | None:
    """The classes that the model names, in the order of its scores."""
    if (classes := getattr(model, "classes_", None)) is not None:
        return [*classes] if np.ndim(classes[0]) == 0 else None
    config = getattr(
        getattr(model, "model", model) if _is_pipeline(model) else model, "config", None
    )
    names = [name for _, name in sorted((getattr(config, "id2label", None) or {}).items())]
    # Labels that are not these names are their numbers, as in the datasets of the Hugging Face Hub.
    return names if len(names) > 1 and (Classes(names).indices(labels) >= 0).any() else None


def gives_logits(model: Any) -> bool | None:
    if hasattr(model, "predict_proba"):
        return False
    return True if hasattr(model, "decision_function") else None


def renamed(outputs: Predictions, own: Sequence[Any], names: Sequence[Any]) -> Predictions:
    """With the user's name for each of the model's own classes."""
    if outputs.decisions is None:
        return outputs
    if len(own) != len(names):
        raise InputError(f"classes has {len(names)} names, but the model has {len(own)} classes.")
    places = Classes(own).complete_indices(as_column(outputs.decisions, "decisions"), "The model")
    return replace(outputs, decisions=np.array([*names], object)[places])


def _ask(model: Any, rows: Any, name: str, classes: int) -> Predictions:
    if is_network(model):
        from shiftbound.evaluation.models import networks

        if _is_pipeline(model):
            return networks.run_pipeline(model, rows)
        return networks.run_module(model, rows, name, classes)
    if is_loader(rows):
        from shiftbound.evaluation.models.batches import gathered

        rows = gathered(rows, name, "inputs")
    if hasattr(model, "inplace_predict"):  # an XGBoost Booster, whose predict wants a DMatrix
        return _outputs(model.inplace_predict(rows), rows)
    scorer = getattr(model, "predict_proba", None) or getattr(model, "decision_function", None)
    if hasattr(model, "predict") and scorer:
        return Predictions(_in_blocks(scorer, rows), _in_blocks(model.predict, rows), rows)
    if function := getattr(model, "predict", None) or scorer or (callable(model) and model):
        return _outputs(function(rows), rows)
    raise InputError(
        "model must be a fitted classifier, a torch module, a Hugging Face pipeline or a function."
    )


def _outputs(output: Any, rows: Any) -> Predictions:
    """One column is first taken for scores. `OutputReader` sees whether it holds classes."""
    if isinstance(output, Predictions):
        return replace(output, features=rows if output.features is None else output.features)
    if isinstance(output, list) and output and isinstance(output[0], Mapping):
        frame = pd.DataFrame(output)  # as a Hugging Face pipeline answers
        if {"label", "score"} <= {*frame.columns}:
            return Predictions(frame["score"], frame["label"], rows)
        return Predictions(frame, features=rows)
    if isinstance(output, pd.DataFrame) and output.shape[1] > 1:
        return Predictions(output, features=rows)
    values = as_array(getattr(output, "logits", output))
    if values.dtype.kind != "f" and values.size == len(values):
        return Predictions(decisions=values, features=rows)
    return Predictions(values, features=rows)


def _in_blocks(function: Any, rows: Any) -> Any:
    """With thousands of classes, a model's own temporary arrays would fill the memory."""
    count, result = row_count(rows, "X"), None
    if count <= _BLOCK_ROWS or isinstance(rows, Mapping):
        return as_array(function(rows))
    frame = nw.from_native(rows.tocsr() if sparse.issparse(rows) else rows, pass_through=True)
    for start in range(0, count, _BLOCK_ROWS):
        place = slice(start, start + _BLOCK_ROWS)
        block = frame.iloc[place] if isinstance(frame, pd.Series) else frame[place]
        values = as_array(function(nw.to_native(block, pass_through=True)))
        if result is None:
            is_wide = np.size(values[0]) > _MANY_CLASSES
            dtype = np.float32 if is_wide else object if values.dtype.kind == "U" else values.dtype
            result = np.empty((count, *values.shape[1:]), dtype)
        result[place] = values
    return result


def _is_pipeline(model: Any) -> bool:
    pipelines = sys.modules.get("transformers.pipelines.base")
    return pipelines is not None and isinstance(model, pipelines.Pipeline)
