"""The shape that every architecture has."""

from collections import OrderedDict
from collections.abc import Iterable

from torch import nn


class Network(nn.Sequential):
    """An encoder, then a predictor that returns one score per class.

    Parameters
    ----------
    encoder, predictor : iterable of Module
        The layers of each part. DANN aligns the domains where the two meet.

    Examples
    --------
    >>> network = Network([nn.Linear(5, 8), nn.ReLU()], [nn.Linear(8, 2)])
    >>> len(network.encoder), len(network.predictor)
    (2, 1)
    """

    def __init__(self, encoder: Iterable[nn.Module], predictor: Iterable[nn.Module]) -> None:
        parts = {"encoder": nn.Sequential(*encoder), "predictor": nn.Sequential(*predictor)}
        super().__init__(OrderedDict[str, nn.Module](parts))
