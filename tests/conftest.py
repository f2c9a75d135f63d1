import os
import shutil
from pathlib import Path

import pytest
import studies
import torch
from hypothesis import settings

torch.set_num_threads(1)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """A folder of real benchmark downloads."""
    if not os.environ.get("SHIFTBOUND_DATA_DIR"):
        pytest.skip("SHIFTBOUND_DATA_DIR is not set")
    return Path(os.environ["SHIFTBOUND_DATA_DIR"]).resolve()


@pytest.fixture(scope="session")
def _smallest_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smallest") / "results"
    studies.run_here(studies.smallest(folder), report=True)
    return folder


@pytest.fixture
def finished(_smallest_study, tmp_path):
    """The config of a finished study, of which this test has its own copy."""
    return studies.smallest(shutil.copytree(_smallest_study, tmp_path / "results"))


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield request.param


@pytest.fixture(scope="session")
def small_resnet(tmp_path_factory):
    """The folder of a tiny ResNet with random weights and batch statistics."""
    from transformers import ConvNextImageProcessor, ResNetConfig, ResNetModel

    folder = tmp_path_factory.mktemp("resnet")
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        model = ResNetModel(ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1]))
        model(torch.randn(4, 3, 32, 32) + 1)
    model.save_pretrained(folder)
    ConvNextImageProcessor(size={"shortest_edge": 32}).save_pretrained(folder)
    return folder
