"""The table of feature encoders."""

from dataclasses import dataclass
from typing import Literal

from shiftbound.settings.base import Modality, Scaling

TORCHVISION_WEIGHTS = "torchvision:IMAGENET1K_V1"
Pooling = Literal["pooler", "cls", "mean"]
GENERAL_ENCODERS = ("image_encoder", "text_encoder")
"""Those for any Hugging Face model, which take a `pooling`."""


@dataclass(frozen=True)
class EncoderEntry:
    function: str
    modalities: tuple[Modality, ...]
    scaling: Scaling
    width: int
    """The usual number of features, used only to size jobs."""
    row_seconds: float = 0.0
    weights: str | None = None
    output: str = "features"
    """Which of the function's arrays to use. Entries that differ only here share one pass."""


_TEXT = "shiftbound.features.text:encode"
_BERT = "google-bert/bert-base-uncased"
_SENTENCE_BERT = "sentence-transformers/all-MiniLM-L6-v2"

ENCODERS = {
    "columns": EncoderEntry("", ("table",), "none", 2048),
    "pixels": EncoderEntry("shiftbound.features.pixels:grey", ("pixels",), "pixels", 784),
    "colour_pixels": EncoderEntry("shiftbound.features.pixels:colour", ("pixels",), "pixels", 2352),
    "resnet50": EncoderEntry(
        "shiftbound.features.images:encode",
        ("pixels", "images"),
        "length",
        2048,
        0.12,
        "microsoft/resnet-50",
    ),
    "image_encoder": EncoderEntry(
        "shiftbound.features.images:encode",
        ("pixels", "images"),
        "length",
        768,
        0.3,
        "facebook/dinov2-small",
    ),
    "bag_of_words": EncoderEntry(
        "shiftbound.features.bag_of_words:count", ("ngrams",), "log", 4096
    ),
    "bert_pooled": EncoderEntry(_TEXT, ("text",), "length", 768, 0.08, _BERT, "pooled"),
    "bert_mean": EncoderEntry(_TEXT, ("text",), "length", 768, 0.08, _BERT, "mean"),
    "sentence_bert": EncoderEntry(_TEXT, ("text",), "length", 384, 0.01, _SENTENCE_BERT, "mean"),
    "text_encoder": EncoderEntry(
        "shiftbound.features.text:encode_pooled", ("text",), "length", 768, 0.08, _SENTENCE_BERT
    ),
}


def encoder_entry(name: str) -> EncoderEntry:
    """The entry of a built-in name, or of a user's `my_file.py:name`."""
    return ENCODERS.get(name) or EncoderEntry(name, ("pixels", "images", "text"), "length", 1024)
