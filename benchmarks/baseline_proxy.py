"""Proxy risk of Chuang et al. on ResNet features, and their DANN on digits, in ordinary PyTorch."""

import copy
import math
from collections.abc import Iterator
from itertools import pairwise

import baseline
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, RandomSampler, TensorDataset

Rows = tuple[Tensor, Tensor]


def hidden(inputs: int, depth: int, outputs: int = 256) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for width in [inputs] + [outputs] * (depth - 1):
        layers += [layer := nn.Linear(width, outputs), nn.ReLU()]
        nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")
        nn.init.zeros_(layer.bias)
    return layers


class Dann(nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(*hidden(inputs, 6))
        self.predictor = nn.Sequential(*hidden(256, 7), nn.Linear(256, classes))
        self.discriminator = nn.Sequential(*hidden(256, 6), nn.Linear(256, 2))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.predictor(self.encoder(inputs))

    def domain_loss(self, source: Tensor, target: Tensor, alpha: float) -> Tensor:
        """Of encodings."""
        guesses = (self.discriminator(baseline.Reverse.apply(z, alpha)) for z in (source, target))
        return -sum(g.log_softmax(1)[:, side].mean() for side, g in enumerate(guesses))


def convolutions(channels: list[int], normalised: bool = True) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(channels):
        layers.append(layer := nn.Conv2d(inputs, outputs, 3, padding=1))
        if normalised:
            layers.append(nn.BatchNorm2d(outputs))
        else:
            nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")
        layers.append(nn.ReLU())
    return layers


class DigitDann(Dann):
    def __init__(self) -> None:
        nn.Module.__init__(self)
        self.encoder = nn.Sequential(
            *(nn.Conv2d(3, 64, 5), nn.BatchNorm2d(64), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Conv2d(64, 128, 5), nn.BatchNorm2d(128), nn.MaxPool2d(2), nn.ReLU()),
            *convolutions([128] * 3),
        )
        self.predictor = nn.Sequential(
            *convolutions([128] * 4),
            *(nn.Flatten(), nn.Linear(2048, 256), nn.BatchNorm1d(256), nn.ReLU()),
            nn.Linear(256, 10),
        )
        self.discriminator = nn.Sequential(
            *convolutions([128] + [256] * 5, normalised=False),
            *(nn.Flatten(), *hidden(4096, 2, 512), nn.Linear(512, 2)),
        )


def train_on_digits(source: Rows, target: Tensor, epochs: int, batch_size: int) -> Dann:
    model = DigitDann()
    optimiser = torch.optim.Adam(model.parameters(), 1e-3)
    for epoch in range(epochs):
        train_epoch(model, optimiser, source, target, epoch, epochs, 0.1, batch_size)
    return model


def train_epoch(
    model: Dann,
    optimiser: torch.optim.Optimizer,
    source: Rows,
    target: Tensor,
    epoch: int,
    epochs: int,
    alpha: float = 1.0,
    batch_size: int = 128,
) -> None:
    steps = math.ceil(len(source[0]) / batch_size)
    for step, ((inputs, labels), (others,)) in enumerate(batches(source, target, batch_size)):
        optimiser.zero_grad()
        latent, progress = model.encoder(inputs), (epoch + step / steps) / epochs
        loss = F.cross_entropy(model.predictor(latent), labels)
        strength = alpha * baseline.ramp(progress)
        (loss + model.domain_loss(latent, model.encoder(others), strength)).backward()
        optimiser.step()


def batches(
    source: Rows, target: Tensor, size: int = 128
) -> Iterator[tuple[list[Tensor], list[Tensor]]]:
    rows = TensorDataset(target)
    others = DataLoader(rows, size, sampler=RandomSampler(rows, num_samples=len(source[0])))
    return zip(DataLoader(TensorDataset(*source), size, shuffle=True), others, strict=True)


def pretrain(source: Rows, validation: Rows, target: Tensor, epochs: int) -> Dann:
    """The model at the last epoch with the least source validation error."""
    model = Dann(target.shape[1], int(source[1].max()) + 1)
    optimiser = torch.optim.Adam(model.parameters(), 3e-4)
    best, least = model, 1.0
    for epoch in range(epochs):
        train_epoch(model, optimiser, source, target, epoch, epochs)
        if (error := baseline.error(model, *(part[1::2] for part in validation))) <= least:
            best, least = copy.deepcopy(model), error
    return best


def proxy_risk(
    candidate: nn.Module,
    model: Dann,
    source: Rows,
    validation: Rows,
    target: Tensor,
    held_out: Tensor,
    epochs: int,
) -> float:
    """Algorithm 1, with no absolute limit. It changes the check model."""

    @torch.no_grad()
    def constraint(rows: slice) -> tuple[float, float]:
        """The objective and its variance, on some held-out rows."""
        sides = validation[0][rows], held_out[rows]
        losses = [
            -model.discriminator(model.encoder(inputs)).log_softmax(1)[:, side]
            for side, inputs in enumerate(sides)
        ]
        divergence = max(math.log(2) - sum(loss.mean().item() for loss in losses) / 2, 0)
        error, count = baseline.error(model, sides[0], validation[1][rows]), len(sides[0])
        rate = (error * count + 1) / (count + 2)
        variance = sum(loss.var(correction=0).item() / len(loss) for loss in losses) / 4
        return error + divergence, variance + rate * (1 - rate) / count

    def disagreement() -> float:
        return baseline.error(model, held_out, baseline.scores(candidate, held_out).argmax(1))

    start_rows, test_rows = slice(0, None, 2), slice(1, None, 2)
    start, variance = constraint(start_rows)
    limit, most = start + math.sqrt(variance + constraint(test_rows)[1]), disagreement()
    optimiser = torch.optim.Adam(model.parameters(), 1e-4)
    for _ in range(epochs):
        for (inputs, labels), (others,) in batches(source, target):
            optimiser.zero_grad()
            latent, other_latent = model.encoder(inputs), model.encoder(others)
            loss = F.cross_entropy(model.predictor(latent), labels)
            loss = loss + model.domain_loss(latent, other_latent, 1)
            theirs = baseline.scores(candidate, others).softmax(1)
            gain = (model.predictor(other_latent).softmax(1) - theirs).norm(dim=1).mean()
            (50 * loss - gain).backward()
            optimiser.step()
        if constraint(test_rows)[0] <= limit:
            most = max(most, disagreement())
    return most
