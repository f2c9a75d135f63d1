"""Proxy risk of Chuang et al. on ResNet features, in ordinary PyTorch."""

import copy
import math
from collections.abc import Iterator

import baseline
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, RandomSampler, TensorDataset

Rows = tuple[Tensor, Tensor]


def hidden(inputs: int, depth: int) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for width in [inputs] + [256] * (depth - 1):
        layers += [layer := nn.Linear(width, 256), nn.ReLU()]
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


def batches(source: Rows, *target: Tensor) -> Iterator[tuple[list[Tensor], list[Tensor]]]:
    rows = TensorDataset(*target)
    others = DataLoader(rows, 128, sampler=RandomSampler(rows, num_samples=len(source[0])))
    return zip(DataLoader(TensorDataset(*source), 128, shuffle=True), others, strict=True)


def pretrain(source: Rows, validation: Rows, target: Tensor, epochs: int) -> Dann:
    """The model at the last epoch with the least source validation error."""
    model = Dann(target.shape[1], int(source[1].max()) + 1)
    optimiser = torch.optim.Adam(model.parameters(), 3e-4)
    best, least, steps = model, 1.0, math.ceil(len(source[0]) / 128)
    for epoch in range(epochs):
        for step, ((inputs, labels), (others,)) in enumerate(batches(source, target)):
            optimiser.zero_grad()
            latent, alpha = model.encoder(inputs), baseline.ramp((epoch + step / steps) / epochs)
            loss = F.cross_entropy(model.predictor(latent), labels)
            (loss + model.domain_loss(latent, model.encoder(others), alpha)).backward()
            optimiser.step()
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
