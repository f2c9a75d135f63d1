"""The protocol of Sicilia et al. in ordinary PyTorch: float32, one model at a time.

This is what shiftbound is timed and tested against, so it shares no code with it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

Build = Callable[[], nn.Module]


def linear(shape: Sequence[int], classes: int) -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(math.prod(shape), classes))


def mlp(shape: Sequence[int], classes: int, dropout: float = 0.5) -> nn.Module:
    layers: list[nn.Module] = [nn.Flatten()]
    for inputs, outputs in ((math.prod(shape), 256), (256, 256), (256, 128)):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Linear(128, classes))


def cnn(shape: Sequence[int], classes: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(shape[0], 32, 3),
        nn.ReLU(),
        nn.Conv2d(32, 64, 3),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(9216, 128),
        nn.Linear(128, classes),
    )


def nll(outputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    return F.cross_entropy(outputs, labels, reduction="none"), outputs.argmax(1) != labels


def train(
    model: nn.Module,
    inputs: Tensor,
    labels: Tensor,
    weights: Tensor | None = None,
    *,
    epochs: int = 150,
    batch_size: int = 250,
    stop_error: float = 5e-4,
    loss: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]] = nll,
    batches: Callable[[], Iterable[list[int]]] | None = None,
) -> int:
    """Train in place and return the epochs run. `batches` replaces the shuffling of an epoch."""
    rows = TensorDataset(inputs, labels, torch.ones(len(labels)) if weights is None else weights)
    device = next(model.parameters()).device
    optimiser = torch.optim.SGD(model.parameters(), lr=1e-2, momentum=0.9)
    decay = torch.optim.lr_scheduler.MultiStepLR(optimiser, [max(1, epochs * 2 // 3)], 0.1)
    model.train()
    for epoch in range(epochs):
        if batches:
            loader = DataLoader(rows, batch_sampler=batches())
        else:
            loader = DataLoader(rows, batch_size, shuffle=True)
        mistakes = 0.0
        for batch in loader:
            batch_inputs, batch_labels, batch_weights = (tensor.to(device) for tensor in batch)
            optimiser.zero_grad()
            losses, wrong = loss(model(batch_inputs), batch_labels)
            (losses * batch_weights).mean().backward()
            optimiser.step()
            mistakes += (wrong * batch_weights).sum().item()
        decay.step()
        if mistakes / len(rows) < stop_error:
            return epoch + 1
    return epochs


@torch.no_grad()
def scores(model: nn.Module, inputs: Tensor) -> Tensor:
    device = next(model.eval().parameters()).device
    return torch.cat([model(batch.to(device)).cpu() for batch in inputs.split(250)])


def error(model: nn.Module, inputs: Tensor, labels: Tensor) -> float:
    return (scores(model, inputs).argmax(1) != labels).float().mean().item()


def equal_weights(first: int, second: int) -> Tensor:
    total = first + second
    return torch.tensor([total / (2 * first)] * first + [total / (2 * second)] * second)


def adaptability(
    build: Build, source: tuple[Tensor, Tensor], target: tuple[Tensor, Tensor], **schedule: int
) -> float:
    model = build()
    inputs, labels = (torch.cat(pair) for pair in zip(source, target, strict=True))
    train(model, inputs, labels, equal_weights(len(source[0]), len(target[0])), **schedule)
    return error(model, *source) + error(model, *target)


def dependent_divergence(
    model: nn.Module, build: Build, source: Tensor, target: Tensor, **schedule: int
) -> float:
    gaps = []
    for agree, disagree in ((source, target), (target, source)):
        kept, ranked = scores(model, agree).argmax(1), scores(model, disagree).topk(2).indices
        critic, labels = build(), torch.cat([kept, ranked[:, 1]])
        weights = equal_weights(len(agree), len(disagree))
        train(critic, torch.cat([agree, disagree]), labels, weights, **schedule)
        gaps.append(abs(error(critic, disagree, ranked[:, 0]) - error(critic, agree, kept)))
    return max(gaps)


class Pair(nn.Module):
    """Theorem 4's score of two networks, from the full matrix of products."""

    def __init__(self, first: nn.Module, second: nn.Module) -> None:
        super().__init__()
        self.first, self.second = first, second

    def forward(self, inputs: Tensor) -> Tensor:
        left, right = F.softplus(self.first(inputs)), F.softplus(self.second(inputs))
        products = left.unsqueeze(2) * right.unsqueeze(1)
        diagonal = products.diagonal(dim1=1, dim2=2)
        return (products - diagonal.diag_embed()).flatten(1).amax(1) - diagonal.amax(1)


def pair_loss(margin: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    return F.softplus(-(2 * labels - 1) * margin) / math.log(2), (margin > 0) != labels


def independent_divergence(build: Build, source: Tensor, target: Tensor, **schedule: int) -> float:
    gaps = []
    for agree, disagree in ((source, target), (target, source)):
        pair = Pair(build(), build())
        labels = torch.tensor([0] * len(agree) + [1] * len(disagree))
        weights = equal_weights(len(agree), len(disagree))
        train(pair, torch.cat([agree, disagree]), labels, weights, loss=pair_loss, **schedule)
        rates = [error(pair.first, x, scores(pair.second, x).argmax(1)) for x in (agree, disagree)]
        gaps.append(abs(rates[1] - rates[0]))
    return max(gaps)


def ramp(progress: float) -> float:
    return 2 / (1 + math.exp(-10 * progress)) - 1


class Reverse(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, strength: float) -> Tensor:
        context.strength = strength
        return values.view_as(values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return -context.strength * gradient, None
