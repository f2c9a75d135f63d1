"""Gibbs predictors, DANN and Corollary 1 of Sicilia et al. in ordinary PyTorch."""

import copy
import math

import baseline
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

ENCODER_LAYERS = 6
"""Of `baseline.cnn`."""


class Gaussian(nn.Module):
    """A posterior that starts at the prior, which is centred on `model`."""

    def __init__(self, model: nn.Module, prior_sd: float = 0.01) -> None:
        super().__init__()
        self.prior, self.prior_sd = copy.deepcopy(model).requires_grad_(False), prior_sd
        self.mean = copy.deepcopy(model)
        raw = math.log(math.expm1(prior_sd))
        self.raw_scales = nn.ParameterList(torch.full_like(p, raw) for p in model.parameters())

    def draw(self) -> dict[str, Tensor]:
        scales = zip(self.mean.named_parameters(), self.raw_scales, strict=True)
        return {n: mean + F.softplus(raw) * torch.randn_like(mean) for (n, mean), raw in scales}

    def run(
        self, weights: dict[str, Tensor], inputs: Tensor, layers: slice = slice(None)
    ) -> Tensor:
        part = self.mean[layers].eval()
        own = {name: weights[name] for name, _ in part.named_parameters()}
        return torch.func.functional_call(part, own, inputs)

    def kl(self) -> Tensor:
        total = torch.zeros(())
        tensors = self.mean.parameters(), self.prior.parameters(), self.raw_scales
        for mean, centre, raw in zip(*tensors, strict=True):
            ratio, shift = F.softplus(raw) / self.prior_sd, (mean - centre) / self.prior_sd
            total = total + ((shift**2 + ratio**2 - 1) / 2 - ratio.log()).sum()
        return total


def objective(loss: Tensor, kl: Tensor, rows: int, delta: float = 0.05) -> Tensor:
    budget = (kl + math.log(2 * math.sqrt(rows) / delta)) / rows
    return loss + torch.minimum((budget / 2).sqrt(), budget + (budget * (budget + 2 * loss)).sqrt())


def train_posterior(model: nn.Module, inputs: Tensor, labels: Tensor, epochs: int) -> Gaussian:
    posterior = Gaussian(model)
    optimiser = torch.optim.SGD(posterior.parameters(), lr=1e-2, momentum=0.9)
    decay = torch.optim.lr_scheduler.MultiStepLR(optimiser, [max(1, epochs * 2 // 3)], 0.1)
    for _ in range(epochs):
        mistakes = 0
        for batch, wanted in DataLoader(TensorDataset(inputs, labels), 250, shuffle=True):
            optimiser.zero_grad()
            scores = posterior.run(posterior.draw(), batch)
            objective(F.cross_entropy(scores, wanted), posterior.kl(), len(labels)).backward()
            optimiser.step()
            mistakes += (scores.argmax(1) != wanted).sum().item()
        decay.step()
        if mistakes / len(labels) < 5e-4:
            break
    return posterior


@torch.no_grad()
def gibbs_risk(posterior: Gaussian, inputs: Tensor, labels: Tensor, draws: int) -> float:
    mistakes = 0
    for _ in range(draws):
        weights = posterior.draw()
        for batch, wanted in zip(inputs.split(250), labels.split(250), strict=True):
            mistakes += (posterior.run(weights, batch).argmax(1) != wanted).sum().item()
    return mistakes / (draws * len(labels))


def head() -> nn.Module:
    return nn.Sequential(nn.Linear(9216, 128), nn.Linear(128, 10))


def train_dann(
    model: nn.Module, source: tuple[Tensor, Tensor], target: Tensor, damping: float, epochs: int
) -> Gaussian:
    """The samples are of one size."""
    posterior, discriminator = Gaussian(model), baseline.Pair(head(), head())
    parameters = [*posterior.parameters(), *discriminator.parameters()]
    optimiser = torch.optim.SGD(parameters, lr=1e-3, momentum=0.9)
    decay = torch.optim.lr_scheduler.MultiStepLR(optimiser, [max(1, epochs * 3 // 4)], 0.5)
    loaders = [DataLoader(rows, 128, shuffle=True) for rows in (TensorDataset(*source), target)]
    for epoch in range(epochs):
        for step, ((inputs, labels), others) in enumerate(zip(*loaders, strict=True)):
            strength = baseline.ramp((epoch + step / len(loaders[0])) / epochs)
            optimiser.zero_grad()
            weights = posterior.draw()
            latent = posterior.run(weights, torch.cat([inputs, others]), slice(ENCODER_LAYERS))
            scores = posterior.run(weights, latent[: len(inputs)], slice(ENCODER_LAYERS, None))
            margin = discriminator(baseline.Reverse.apply(latent, strength))
            domains = (torch.arange(len(latent)) >= len(inputs)).long()
            kl = strength * damping * posterior.kl()
            loss = objective(F.cross_entropy(scores, labels), kl, len(target))
            (loss + baseline.pair_loss(margin, domains)[0].mean()).backward()
            optimiser.step()
        decay.step()
    return posterior


class Frozen(nn.Module):
    """A trained encoder, run on every batch, and scaled down so that a new head can train on it."""

    def __init__(self, model: nn.Module, source: Tensor) -> None:
        super().__init__()
        self.encoder = copy.deepcopy(model[:ENCODER_LAYERS]).requires_grad_(False)
        length = self.encoder(source[:250]).square().sum(1).mean().sqrt().item()
        self.divisor = 2.0 ** round(math.log2(max(length / 16, 1)))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.encoder(inputs) / self.divisor
