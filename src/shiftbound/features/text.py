"""Features of a pretrained text encoder, BERT by default."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoTokenizer

from shiftbound.features.pretrained import load_pretrained
from shiftbound.networks.products import fast_float32

_MAX_TOKENS = 512


def encode(
    items: Sequence[bytes], weights: Path, device: str = "cpu", precision: str = "float32"
) -> dict[str, NDArray[np.float32]]:
    """From one pass: the `mean` of the last hidden states, and the `pooled` output if it has one.

    The mean is also how Sentence-BERT models pool.
    """
    tokenizer = AutoTokenizer.from_pretrained(weights)
    model = load_pretrained(weights)
    model.to(device).eval()
    # Only the products are rounded: a residual stream in bfloat16 visibly moves the pooled output.
    autocast = torch.autocast(device, torch.bfloat16, precision == "bfloat16")
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.to(getattr(torch, precision))
    pools = getattr(model, "pooler", None) is not None
    limit = min(tokenizer.model_max_length, _MAX_TOKENS)
    tokens = tokenizer([item.decode() for item in items], truncation=True, max_length=limit)
    features = {
        name: np.empty((len(items), model.config.hidden_size), np.float32)
        for name in (("mean", "pooled") if pools else ("mean",))
    }
    lengths = [len(row) for row in tokens["input_ids"]]
    with torch.inference_mode(), autocast, fast_float32():
        for rows in _batches_by_length(lengths, 1024 if device == "cpu" else 16_384):
            chosen = {name: [column[row] for row in rows] for name, column in tokens.items()}
            batch = tokenizer.pad(chosen, return_tensors="pt").to(device)
            output, mask = model(**batch), batch["attention_mask"].unsqueeze(2)
            mean = (output.last_hidden_state.float() * mask).sum(1) / mask.sum(1)
            features["mean"][rows] = mean.cpu().numpy()
            if pools:
                features["pooled"][rows] = output.pooler_output.float().cpu().numpy()
    return features


def _batches_by_length(lengths: list[int], tokens_per_batch: int) -> Iterator[list[int]]:
    """Rows of like length together, so that little of a batch is padding."""
    rows = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    start = 0
    while start < len(rows):
        size = max(1, tokens_per_batch // lengths[rows[start]])
        yield rows[start : start + size]
        start += size
