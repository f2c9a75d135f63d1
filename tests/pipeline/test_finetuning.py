"""The example that fine-tunes a pretrained backbone, on a tiny ResNet."""

import numpy as np
from PIL import Image
from safetensors.numpy import load_file
from studies import ROOT, run_here, table


def test_frozen_layers_keep_their_pretrained_values_through_a_study(tmp_path, small_resnet):
    generator = np.random.default_rng(0)
    for index in range(96):
        folder = tmp_path / "pictures" / ("day", "night")[index // 48] / "ab"[index % 2]
        folder.mkdir(parents=True, exist_ok=True)
        pixels = generator.integers(100, size=(20, 24, 3)) + 120 * (index % 2) + index // 3
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{index}.png")
    code, example = (ROOT / "examples/finetune.py").read_text(), tmp_path / "finetune.py"
    example.write_text(
        code.replace("microsoft/resnet-50", str(small_resnet)).replace("224\n", "16\n")
    )
    dataset = {"files": tmp_path / "pictures", "pairs": [["day", "night"]]}
    config = {
        "results_dir": tmp_path / "results",
        "study": "tuned",
        "device": "cpu",
        "analyses": ["dann"],
        "models": [f"{example}:network"],
        "scale": False,
        "training": {"epochs": 3},
        "gibbs": {"draws": 2},
        "dann": {"sweep": [{"prior_sd": 0.01, "dampings": [0.1]}], "training": {"epochs": 2}},
        "datasets": {"photos": dataset | {"features": f"{example}:pictures"}},
    }
    run_here(config, report=True, figures=False)
    assert table(config, "methods").label.tolist() == ["no penalty", "DANN"]

    pretrained = load_file(small_resnet / "model.safetensors")
    last_stage = {name for name in pretrained if name.startswith("encoder.stages.1.")}
    files = [*tmp_path.glob("results/cache/classifier/*.safetensors")]
    files += tmp_path.glob("results/cache/dann_posterior/*.safetensors")
    assert len(files) == 3
    for stored in map(load_file, files):
        changed = {
            name
            for name, value in pretrained.items()
            if not np.array_equal(stored[f"weights/encoder.0.resnet.{name}"][0], value)
        }
        assert changed == last_stage
        if "scale" in stored:  # the posterior is over the trained weights and the head's alone
            trained = [pretrained[name] for name in last_stage if name.endswith(("weight", "bias"))]
            assert len(stored["scale"]) == sum(value.size for value in trained) + 16 * 2 + 2
