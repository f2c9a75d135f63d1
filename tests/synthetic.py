"""Small problems with known answers."""

import torch

from shiftbound.networks.randomness import seeded
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.training.samples import Labelled


def float32(**changes):
    return Schedule(precision="float32", **changes)


def blobs(rows, shape=(6,), classes=3, seed=0, shift=0.0, spread=1.5, device="cpu"):
    """Gaussian classes whose centres are the same for every seed."""
    centres = spread * torch.randn(classes, *shape, generator=torch.Generator().manual_seed(99))
    generator = torch.Generator().manual_seed(seed)
    labels = torch.randint(classes, (rows,), generator=generator)
    inputs = centres[labels] + torch.randn(rows, *shape, generator=generator) + shift
    return Labelled(inputs.to(device), labels.to(device))


def stack_of(architecture, shape=(6,), classes=3, members=1, seed=0, **options):
    with seeded(seed):
        return Stack.of(*(architecture(shape, classes, **options) for _ in range(members)))
