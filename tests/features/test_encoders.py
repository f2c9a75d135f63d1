"""Any Hugging Face encoder gives what the plain library calls give."""

import io

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from shiftbound import InputError
from shiftbound.features import images, text
from shiftbound.features.weights import hub_snapshot

PICTURE = Image.fromarray(np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8))
SENTENCES = ["a b", "b a a b b a", "a"]
SIZES = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
PATCHES = {"image_size": 16, "patch_size": 8, **SIZES}


def encoded(folder, **options):
    stream = io.BytesIO()
    PICTURE.save(stream, "png")
    return images.encode([stream.getvalue()], folder, **options)["features"]


@torch.no_grad()
def assert_images_match(folder):
    inputs = transformers.AutoImageProcessor.from_pretrained(folder)(PICTURE, return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(folder)
    states = getattr(model, "vision_model", model)(**inputs).last_hidden_state
    np.testing.assert_allclose(encoded(folder, pooling="cls"), states[:, 0], atol=5e-4)
    np.testing.assert_allclose(encoded(folder, pooling="mean"), states.mean(1), atol=5e-4)
    return states[:, 0]


@torch.no_grad()
def assert_texts_match(folder, usual):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    states = [model(**tokenizer(s, return_tensors="pt")).last_hidden_state[0] for s in SENTENCES]
    expected = {"mean": [s.mean(0) for s in states], "cls": [s[0] for s in states]}
    for pooling in (None, "mean", "cls"):
        found = text.encode_pooled([s.encode() for s in SENTENCES], folder, pooling=pooling)
        np.testing.assert_allclose(found["features"], expected[pooling or usual], atol=1e-4)


@pytest.mark.parametrize(
    "config",
    [
        lambda: transformers.ViTConfig(**PATCHES),
        lambda: transformers.Dinov2Config(**PATCHES),
        lambda: transformers.CLIPConfig(vision_config=PATCHES, text_config=SIZES),
    ],
)
def test_small_image_encoders(tmp_path, config):
    transformers.AutoModel.from_config(config()).save_pretrained(tmp_path)
    transformers.ViTImageProcessor(size={"height": 16, "width": 16}).save_pretrained(tmp_path)
    assert_images_match(tmp_path)
    assert encoded(tmp_path, image_size=32).shape == (1, 8)


def test_a_convolutional_encoder_has_no_first_token(small_resnet):
    np.testing.assert_allclose(encoded(small_resnet, pooling="mean"), encoded(small_resnet), 1e-5)
    with pytest.raises(InputError, match="has no first token"):
        encoded(small_resnet, pooling="cls")


@pytest.mark.parametrize(
    "config",
    [
        lambda: transformers.BertConfig(vocab_size=4, **SIZES),
        lambda: transformers.GPT2Config(vocab_size=4, n_embd=8, n_layer=1, n_head=1),
        lambda: transformers.T5Config(vocab_size=4, d_model=8, d_ff=8, num_layers=1, num_heads=1),
    ],
)
def test_small_text_encoders_pool_as_their_config_says(tmp_path, config):
    from tokenizers import Tokenizer, models, pre_tokenizers

    core = Tokenizer(models.WordLevel({"end": 0, "?": 1, "a": 2, "b": 3}, "?"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="end")
    tokenizer.save_pretrained(tmp_path)
    transformers.AutoModel.from_config(config()).save_pretrained(tmp_path)
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert_texts_match(tmp_path, "cls")


@pytest.mark.full
@pytest.mark.parametrize("name", ["google/vit-base-patch16-224", "facebook/dinov2-small"])
def test_real_image_encoders(name):
    folder = hub_snapshot(name, "weights")
    np.testing.assert_allclose(encoded(folder), assert_images_match(folder), atol=5e-4)


@pytest.mark.full
def test_a_real_sentence_encoder_at_a_pinned_revision():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    folder = hub_snapshot(name, "weights")
    assert hub_snapshot(name, "weights", folder.name) == folder
    assert_texts_match(folder, "mean")
    with pytest.raises(InputError, match="@0000"):
        hub_snapshot(name, "weights", "0" * 40)
