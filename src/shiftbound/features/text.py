"""Features of a pretrained text encoder, BERT by default."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoTokenizer

from shiftbound._support.progress import report_rows
from shiftbound.features.pooling import pooled
from shiftbound.features.pretrained import load_pretrained
from shiftbound.settings.encoders import Pooling

_MAX_TOKENS = 512


def encode(
    items: Sequence[bytes], weights: Path, device: str = "cpu", precision: str = "float32"
) -> dict[str, NDArray[np.float32]]:
    """From one pass: the `mean` of the last hidden states, and any `pooled` output."""
    model = load_pretrained(weights)
    poolings: dict[str, Pooling] = {"mean": "mean"}
    if getattr(model, "pooler", None) is not None:
        poolings["pooled"] = "pooler"
    return _encode(items, model, weights, poolings, device, precision)


def encode_pooled(
    items: Sequence[bytes],
    weights: Path,
    device: str = "cpu",
    precision: str = "float32",
    pooling: Pooling | None = None,
) -> dict[str, NDArray[np.float32]]:
    """With any text model. By default it is pooled as its sentence-transformers config says, and
    otherwise by the mean.
    """
    if pooling is None:
        described = weights / "1_Pooling" / "config.json"
        own = json.loads(described.read_bytes()) if described.exists() else {}
        uses_cls = own.get("pooling_mode_cls_token") or own.get("pooling_mode") == "cls"
        pooling = "cls" if uses_cls else "mean"
    model = load_pretrained(weights)
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    model = getattr(model, "text_model", model)  # CLIP and its kin also have a vision model
    return _encode(items, model, weights, {"features": pooling}, device, precision)


def _encode(
    items: Sequence[bytes],
    model: Any,
    weights: Path,
    poolings: dict[str, Pooling],
    device: str,
    precision: str,
) -> dict[str, NDArray[np.float32]]:
    tokenizer = AutoTokenizer.from_pretrained(weights, padding_side="right")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token  # it is masked either way
    model.to(device).eval()
    # Only the products are rounded: a residual stream in bfloat16 visibly moves the pooled output.
    autocast = torch.autocast(device, torch.bfloat16, precision == "bfloat16")
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.to(getattr(torch, precision))
    limit = min(tokenizer.model_max_length, _MAX_TOKENS)
    tokens = tokenizer([item.decode() or " " for item in items], truncation=True, max_length=limit)
    features = {
        name: np.empty((len(items), model.config.hidden_size), np.float32) for name in poolings
    }
    lengths = [len(row) for row in tokens["input_ids"]]
    with torch.inference_mode(), autocast:
        for rows in _batches_by_length(lengths, 1024 if device == "cpu" else 16_384):
            chosen = {name: [column[row] for row in rows] for name, column in tokens.items()}
            batch = tokenizer.pad(chosen, return_tensors="pt").to(device)
            output = model(**batch)
            for name, pooling in poolings.items():
                found = pooled(output, pooling, weights, batch["attention_mask"])
                features[name][rows] = found.cpu().numpy()
            report_rows(len(rows), len(lengths))
    return features


def _batches_by_length(lengths: list[int], tokens_per_batch: int) -> Iterator[list[int]]:
    """Rows of like length together, so that little of a batch is padding."""
    rows = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    start = 0
    while start < len(rows):
        size = max(1, tokens_per_batch // lengths[rows[start]])
        yield rows[start : start + size]
        start += size
