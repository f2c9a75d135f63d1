"""Fine-tune the last stage of a pretrained ResNet on folders of images. In the config:

features: examples/finetune.py:pictures
models: [examples/finetune.py:network]
scale: false
"""

import numpy as np
from PIL import ImageOps
from torch import Tensor, nn
from transformers import ResNetModel

from shiftbound.data.pictures import decode
from shiftbound.networks.network import Network

WEIGHTS, REVISION = "microsoft/resnet-50", "34c2154c194f829b11125337b98c8f5f9965ff19"
SIDE = 224
MEAN, SD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def pictures(files: list[bytes]) -> dict[str, np.ndarray]:
    """Central squares, normalised as in pretraining, as (rows, 3, SIDE, SIDE)."""
    pixels = np.float32([ImageOps.fit(decode(file), (SIDE, SIDE)) for file in files]) / 255
    return {"features": np.ascontiguousarray(((pixels - MEAN) / SD).transpose(0, 3, 1, 2))}


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.resnet = ResNetModel.from_pretrained(WEIGHTS, revision=REVISION, use_safetensors=True)
        self.resnet.requires_grad_(False)
        self.resnet.encoder.stages[-1].requires_grad_(True)

    def forward(self, images: Tensor) -> Tensor:
        return self.resnet(images).pooler_output.flatten(1)


def network(input_shape: tuple[int, ...], classes: int) -> Network:
    backbone = Backbone()
    return Network([backbone], [nn.Linear(backbone.resnet.config.hidden_sizes[-1], classes)])
