"""Pretrained features in ordinary PyTorch: float32, in the order given, one pass per encoding."""

import io
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer


@torch.no_grad()
def images(files: list[bytes], weights: Path) -> Tensor:
    processor, model = (
        AutoImageProcessor.from_pretrained(weights),
        AutoModel.from_pretrained(weights),
    )
    features = []
    for start in range(0, len(files), 16):
        batch = [Image.open(io.BytesIO(file)).convert("RGB") for file in files[start : start + 16]]
        features.append(model(**processor(batch, return_tensors="pt")).pooler_output.flatten(1))
    return torch.cat(features)


@torch.no_grad()
def texts(lines: list[bytes], weights: Path, pooled: bool) -> Tensor:
    tokenizer, model = AutoTokenizer.from_pretrained(weights), AutoModel.from_pretrained(weights)
    features = []
    for start in range(0, len(lines), 16):
        batch = [line.decode() for line in lines[start : start + 16]]
        tokens = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        output, mask = model(**tokens), tokens["attention_mask"].unsqueeze(2)
        mean = (output.last_hidden_state * mask).sum(1) / mask.sum(1)
        features.append(output.pooler_output if pooled else mean)
    return torch.cat(features)
