"""Run a torch module or a Hugging Face pipeline, and keep what its last layer was given."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils import data

from shiftbound._support.errors import InputError
from shiftbound._support.signatures import signature_of
from shiftbound.estimators.evidence import Array
from shiftbound.evaluation.arrays import as_array
from shiftbound.evaluation.models.batches import LABEL_KEYS, batches
from shiftbound.evaluation.predictions import Predictions

_SCORE_KEYS = ("logits", "logit", "scores", "probabilities", "probs", "output", "outputs", "out")
# A module's mode and hooks, and the random state, are shared by all threads.
_ONE_AT_A_TIME = threading.RLock()


def run_module(module: nn.Module, rows: Any, name: str, classes: int) -> Predictions:
    """`classes` is how many there are at least. It tells the scores from other outputs."""
    scores, hidden = [], []
    with _evaluating(module) as last_layer:
        for batch in batches(rows, name):
            scores.append(as_array(_scores_in(_called(module, batch), classes)))
            hidden.append(last_layer.take(scores[-1]))
    if not scores:
        raise InputError(f"{name} has no rows.")
    outputs = np.concatenate(scores)
    features = None if isinstance(rows, data.DataLoader | data.Dataset) else rows
    features = _joined(hidden, otherwise=features)
    if outputs.dtype.kind != "f" and outputs.ndim == 1:
        return Predictions(decisions=outputs, features=features)
    return Predictions(outputs, features=features)


def run_pipeline(pipeline: Any, rows: Any) -> Predictions:
    if not pipeline.task.endswith(("classification", "analysis")) or "zero" in pipeline.task:
        raise InputError(f"model: a pipeline for '{pipeline.task}' does not give each row a class.")
    items = rows.iloc[:, 0].tolist() if getattr(rows, "ndim", 1) == 2 else [*rows]
    names = [name for _, name in sorted(pipeline.model.config.id2label.items())]
    options = {"truncation": True} if pipeline.tokenizer else {}
    # Padding is needed for batches of texts, and not every tokenizer can.
    size = 1 if pipeline.tokenizer and pipeline.tokenizer.pad_token is None else 16
    scores, hidden = [], []
    with _evaluating(pipeline.model) as last_layer:
        for start in range(0, len(items), size):
            answers = pipeline(
                items[start : start + size], top_k=len(names), batch_size=size, **options
            )
            by_name = [{entry["label"]: entry["score"] for entry in answer} for answer in answers]
            scores.append(np.array([[row[name] for name in names] for row in by_name]))
            hidden.append(last_layer.take(scores[-1]))
    return Predictions(np.concatenate(scores), features=_joined(hidden, otherwise=rows))


def _joined(hidden: list[Array | None], otherwise: Any) -> Any:
    found = [part for part in hidden if part is not None]
    return np.concatenate(found) if len(found) == len(hidden) else otherwise


class _LastLayer:
    """A hook for linear layers. It keeps the input of the latest one of each width."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self._inputs: dict[int, Tensor] = {}

    def __call__(self, layer: Any, inputs: tuple[Tensor, ...]) -> None:
        if inputs and inputs[0].dim() == 2 and threading.get_ident() == self._thread:
            self._inputs[layer.out_features] = inputs[0]

    def take(self, scores: Array) -> Array | None:
        """The input of the layer that made these scores, if a linear one did."""
        found, self._inputs = self._inputs.get(scores[0].size), {}
        return None if found is None or len(found) != len(scores) else as_array(found.float())


@contextmanager
def _evaluating(module: nn.Module) -> Iterator[_LastLayer]:
    device, last_layer = next(module.parameters(), torch.zeros(0)).device, _LastLayer()
    gpus = [device] if device.type == "cuda" else []
    with _ONE_AT_A_TIME, ExitStack() as undo, torch.no_grad(), torch.random.fork_rng(gpus):
        for part in module.modules():
            undo.callback(setattr, part, "training", part.training)
            if isinstance(part, nn.Linear):
                undo.enter_context(part.register_forward_pre_hook(last_layer))
        module.eval()
        yield last_layer


def _called(module: nn.Module, batch: Any) -> Any:
    """A batch may also hold labels and IDs, which the module is not given."""
    weight = next((p for p in module.parameters() if p.is_floating_point()), torch.zeros(0))
    embeds = any(isinstance(part, nn.Embedding | nn.EmbeddingBag) for part in module.modules())

    def placed(values: Tensor) -> Tensor:
        are_indices = embeds and not values.is_floating_point()
        return values.to(weight.device, torch.long if are_indices else weight.dtype)

    if isinstance(batch, Tensor):
        return module(placed(batch))
    taken = signature_of(module.forward).parameters
    if isinstance(batch, Mapping):
        inputs = {
            key: placed(value)
            for key, value in batch.items()
            if isinstance(value, Tensor) and key not in LABEL_KEYS
        }
        if named := {key: value for key, value in inputs.items() if key in taken}:
            return module(**named)
        return module(*inputs.values()) if len(inputs) == 1 else module(inputs)
    required = sum(
        p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in taken.values()
    )
    return module(*map(placed, batch[: max(required, 1)]))


def _scores_in(output: Any, classes: int) -> Tensor:
    """The entry that is named as scores are; or else the first with a column for each class."""
    if isinstance(output, Tensor):
        return output
    named = output if isinstance(output, Mapping) else {}
    for key in _SCORE_KEYS:
        if isinstance(found := named.get(key, getattr(output, key, None)), Tensor):
            return found
    parts = [
        part
        for part in (named.values() if named else output)
        if isinstance(part, Tensor) and part.dim() in (1, 2) and part.is_floating_point()
    ]
    if not parts:
        raise InputError(f"The model's output, a {type(output).__name__}, holds no scores.")
    widths = [part[0].numel() for part in parts]
    for wanted in ({classes}, {1} if classes == 2 else set(), range(classes, 2 * classes + 10)):
        if fitting := [part for part, width in zip(parts, widths, strict=True) if width in wanted]:
            return fitting[0]
    return parts[0]
