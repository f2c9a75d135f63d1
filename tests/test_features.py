import io

import numpy as np
import pytest
import torch
import torchvision
from PIL import Image
from transformers import (
    AutoImageProcessor,
    AutoModel,
    AutoTokenizer,
    BertConfig,
    BertModel,
    BertTokenizer,
)

from shiftbound.features import bag_of_words, images, text
from shiftbound.features.scaling import scaled
from shiftbound.features.weights import hub_snapshot
from shiftbound.networks.randomness import seeded
from shiftbound.settings.datasets import TORCHVISION_V1


def pictures(count):
    generator = np.random.default_rng(0)
    made = [
        Image.fromarray(generator.integers(256, size=(40, 60, 3), dtype=np.uint8))
        for _ in range(count)
    ]
    streams = [io.BytesIO() for _ in made]
    for picture, stream in zip(made, streams, strict=True):
        picture.save(stream, "png")
    return made, [stream.getvalue() for stream in streams]


@torch.no_grad()
def assert_images_match_transformers(folder, count, device="cpu"):
    made, files = pictures(count)
    inputs = AutoImageProcessor.from_pretrained(folder)(made, return_tensors="pt")
    expected = AutoModel.from_pretrained(folder)(**inputs).pooler_output.flatten(1)
    np.testing.assert_allclose(
        images.encode(files, folder, device=device)["features"], expected, atol=2e-4
    )


@torch.no_grad()
def assert_texts_match_transformers(folder, device="cpu"):
    rows = ["a b", "b a a b b a", "a", "a " * 600]
    found = text.encode([row.encode() for row in rows], folder, device)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    for index, row in enumerate(rows):
        alone = model(**tokenizer(row, return_tensors="pt", truncation=True, max_length=512))
        np.testing.assert_allclose(
            found["mean"][index], alone.last_hidden_state[0].mean(0), atol=1e-4
        )
        np.testing.assert_allclose(found["pooled"][index], alone.pooler_output[0], atol=1e-4)


def test_image_features_equal_the_plain_models(small_resnet, device):
    assert_images_match_transformers(small_resnet, 11, device)


def test_text_features_do_not_depend_on_batching(tmp_path, device):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b"]
    BertTokenizer({word: index for index, word in enumerate(words)}).save_pretrained(tmp_path)
    with seeded(0):
        size = BertConfig(
            vocab_size=7,
            hidden_size=8,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=8,
        )
        BertModel(size).save_pretrained(tmp_path)
    assert_texts_match_transformers(tmp_path, device)


@pytest.mark.full
def test_the_real_encoders():
    assert_images_match_transformers(hub_snapshot("microsoft/resnet-50", "weights"), 3)
    assert_texts_match_transformers(hub_snapshot("google-bert/bert-base-uncased", "weights"))


@torch.no_grad()
def test_torchvisions_weights_load_with_their_own_preprocessing(tmp_path):
    official = torchvision.models.ResNet50_Weights.IMAGENET1K_V1
    assert TORCHVISION_V1.downloads[0].url == official.url
    with seeded(0):
        model = torchvision.models.resnet50(zero_init_residual=True).eval()
    torch.save(model.state_dict(), tmp_path / "weights.pth")
    model.fc = torch.nn.Identity()
    made, files = pictures(1)
    expected = model(official.transforms()(made[0])[None])
    np.testing.assert_allclose(
        images.encode(files, tmp_path / "weights.pth")["features"], expected, atol=1e-4
    )


def test_the_bag_of_words_breaks_ties_by_alphabet_and_keeps_an_overflow():
    rows = [b"zoo:2 a:b:5 rare:1", b"ant:2 rarer:1"]
    vocabulary = bag_of_words.commonest(rows, 2)
    assert vocabulary == ["a:b", "ant"]
    assert bag_of_words.count(rows, vocabulary)["features"].tolist() == [[5, 0, 3], [0, 2, 1]]


@pytest.mark.parametrize("scaling", ["pixels", "log", "length"])
def test_no_row_is_scaled_by_another(scaling):
    rows = np.array([[3, 4], [0, 0], [50, 1]], np.float32)
    assert np.array_equal(scaled(rows, scaling)[:2], scaled(rows[:2], scaling))
    assert np.square(scaled(rows, "length")).sum(1) == pytest.approx([2, 0, 2])
