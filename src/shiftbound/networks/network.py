"""The shape that every architecture has."""

from collections import OrderedDict
from collections.abc import Iterable

from torch import nn


class Network(nn.Sequential):
    """An encoder, then a predictor that returns one score per class."""

    def __init__(self, encoder: Iterable[nn.Module], predictor: Iterable[nn.Module]) -> None:
        parts = {"encoder": nn.Sequential(*encoder), "predictor": nn.Sequential(*predictor)}
        super().__init__(OrderedDict[str, nn.Module](parts))
