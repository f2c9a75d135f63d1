"""A model's outputs, as probabilities over named classes."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, softmax

from shiftbound._support.errors import InputError
from shiftbound.evaluation.arrays import as_array, row_count

_BATCH_ROWS = 512


@dataclass(frozen=True)
class Predictions:
    """What a model said of some rows. Give `scores`, `decisions` or both."""

    scores: Any = None
    """Probabilities or logits, as (rows, classes); for two classes also (rows,) or (rows, 1)."""
    decisions: Any = None
    """The classes that were acted on. By default, those with the highest scores."""
    features: Any = None


def predict(model: Any, rows: Any) -> Predictions:
    """Ask a scikit-learn classifier, a torch module or a function, and leave it as it was."""
    torch = sys.modules.get("torch")
    if torch and isinstance(model, torch.nn.Module):
        return Predictions(_run_module(model, rows))
    if hasattr(model, "predict"):
        scorer = getattr(model, "predict_proba", None) or getattr(model, "decision_function", None)
        outputs = as_array(model.predict(rows))
        if scorer:
            return Predictions(scorer(rows), outputs)
    elif callable(model):
        outputs = as_array(model(rows))
    else:
        raise InputError(
            "model must be a fitted scikit-learn classifier, a torch module or a function."
        )
    classes = outputs.dtype.kind != "f" and outputs.size == len(outputs)
    return Predictions(decisions=outputs) if classes else Predictions(outputs)


def _run_module(module: Any, rows: Any) -> NDArray[Any]:
    import torch

    modes = {part: part.training for part in module.modules()}
    weight = next(module.parameters(), torch.zeros(0))
    embeds = any(isinstance(part, torch.nn.Embedding | torch.nn.EmbeddingBag) for part in modes)
    count = row_count(rows, "X")
    rows = (
        rows.to_numpy()
        if isinstance(rows, pd.DataFrame)
        else rows.tocsr()
        if hasattr(rows, "tocsr")
        else rows
    )
    outputs = []
    try:
        module.eval()
        with torch.no_grad(), torch.random.fork_rng([weight.device] if weight.is_cuda else []):
            for start in range(0, count, _BATCH_ROWS):
                batch = torch.tensor(
                    as_array(rows[start : start + _BATCH_ROWS]), device=weight.device
                )
                output = module(
                    batch if embeds and not batch.is_floating_point() else batch.to(weight.dtype)
                )
                outputs.append(as_array(getattr(output, "logits", output)))
    finally:
        for part, training in modes.items():
            part.training = training
    return np.concatenate(outputs)


def as_probabilities(sides: dict[str, Any], logits: bool | None) -> list[NDArray[np.float64]]:
    """Scores from one model, by the name of their rows. Unless `logits` says which they are, they
    are probabilities if all lie in [0, 1].
    """
    scores = {name: _checked(values, name) for name, values in sides.items()}
    if len({values.shape[1] for values in scores.values()}) > 1:
        widths = ", ".join(f"{values.shape[1]} for {name}" for name, values in scores.items())
        raise InputError(f"The scores have different numbers of columns: {widths}.")
    inside = [
        np.all((values >= -1e-6) & (values <= 1 + 1e-6), axis=1) for values in scores.values()
    ]
    if logits is None:
        # A few bad rows among probabilities are mistakes, not a sign of logits.
        logits = bool(np.concatenate(inside).mean() < 0.9)
    results = []
    for (name, values), valid in zip(scores.items(), inside, strict=True):
        if values.shape[1] == 1:
            positive = expit(values) if logits else values
            values = np.hstack([1 - positive, positive])
        elif logits:
            values = softmax(values, axis=1)
        invalid = ~(valid | logits) | ~(
            np.abs(values.sum(1) - 1) <= min(0.01 + 0.005 * values.shape[1], 0.1)
        )
        if invalid.any():
            raise InputError(
                f"The scores of {name} in row {_row(sides[name], invalid)} are not probabilities "
                "that sum to 1. Correct them, or say that they are logits."
            )
        results.append(values.clip(0) / values.clip(0).sum(1, keepdims=True))
    return results


def _checked(scores: Any, name: str) -> NDArray[np.float64]:
    values = as_array(scores)
    try:
        values = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores of {name} are not all numbers: {error}") from error
    if values.ndim not in (1, 2):
        raise InputError(
            f"The scores of {name} have the shape {values.shape}, not (rows, classes)."
        )
    values = values.reshape(len(values), -1)
    if (missing := (np.isnan(values) | np.isposinf(values)).any(1)).any():
        raise InputError(
            f"The scores of {name} have no finite value in row {_row(scores, missing)}."
        )
    return values


def _row(scores: Any, flagged: NDArray[np.bool_]) -> object:
    labelled = isinstance(scores, pd.DataFrame | pd.Series)
    return scores.index[flagged][0] if labelled else int(flagged.argmax())
