import io
import struct

import numpy as np
import pytest
import torch
from PIL import Image

from shiftbound import InputError
from shiftbound.data.inputs.own_files import read_own
from shiftbound.data.pictures import decode
from shiftbound.features.images import encode

GREY = np.arange(48, dtype=np.uint8).reshape(6, 8) * 5


def saved(picture, kind="PNG", **options):
    stream = io.BytesIO()
    picture.save(stream, kind, **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("pixels", "kind"), [(GREY.astype("u2") * 257, "PNG"), (GREY.astype("f4") / 255, "TIFF")]
)
def test_deep_pictures_equal_their_eight_bit_form(pixels, kind):
    np.testing.assert_array_equal(
        np.array(decode(saved(Image.fromarray(pixels), kind)))[..., 0], GREY
    )


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_on_a_transparent_ground_stays_visible(ink):
    layers = np.dstack([np.full((6, 8, 3), ink, np.uint8), GREY])
    found = np.array(decode(saved(Image.fromarray(layers))))[..., 0]
    np.testing.assert_array_equal(found, GREY if ink else 255 - GREY)


def test_a_mistyped_exif_tag_does_not_stop_the_turn():
    tags = struct.pack("<HHII", 274, 3, 1, 6) + struct.pack("<HHI4s", 282, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    assert decode(saved(Image.fromarray(GREY), "JPEG", exif=exif)).size == (6, 8)


def test_linked_class_folders_are_read_once(tmp_path):
    for folder in ("set/a", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
        Image.fromarray(GREY).save(tmp_path / folder / "1.png")
    (tmp_path / "set/b").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/a/round").symlink_to(tmp_path / "set")
    assert read_own(tmp_path / "set").table.frame.label.tolist() == ["a", "b"]
    (tmp_path / "set/c").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="c is a link to nothing"):
        read_own(tmp_path / "set")


def test_no_weight_that_the_checkpoint_lacks_is_used(tmp_path):
    from safetensors.torch import load_file, save_file
    from transformers import ViTConfig, ViTForImageClassification, ViTImageProcessor

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "image_size": 16}
    model = ViTForImageClassification(ViTConfig(intermediate_size=8, patch_size=8, **sizes)).eval()
    processor = ViTImageProcessor(size={"height": 16, "width": 16})
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    picture = Image.fromarray(GREY).convert("RGB")
    with torch.no_grad():
        expected = model.vit(**processor(picture, return_tensors="pt")).last_hidden_state[:, 0]
    np.testing.assert_allclose(encode([saved(picture)], tmp_path)["features"], expected, atol=1e-5)

    weights = load_file(tmp_path / "model.safetensors")
    del weights["vit.layernorm.weight"]
    save_file(weights, tmp_path / "model.safetensors", {"format": "pt"})
    with pytest.raises(InputError, match=r"lacks layernorm\.weight"):
        encode([saved(picture)], tmp_path)
