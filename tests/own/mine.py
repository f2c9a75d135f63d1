"""One of each kind of code that a config can name."""

import numpy as np
from torch import nn

from shiftbound.data.domain import Domain
from shiftbound.estimators.evidence import Finding
from shiftbound.networks.network import Network


def read(path, domain):
    generator = np.random.default_rng(len(domain))
    labels = generator.integers(2, size=int(path.read_text()))
    texts = [
        f"{'a' * generator.integers(1, 9)}{'b' * 9 * y} {row}".encode()
        for row, y in enumerate(labels)
    ]
    return Domain(texts, labels, ("short", "long"))


def letters(items):
    return {
        "features": np.array([[1, row.count(b"a"), row.count(b"b")] for row in items], np.float32)
    }


def network(input_shape, classes):
    return Network([nn.Linear(input_shape[0], 8), nn.Tanh()], [nn.Linear(8, classes)])


def as_on_the_source(evidence, delta, seed):
    return Finding(evidence.source_error, "It assumes that nothing has shifted.")


def zero_penalty(source, target):
    return 0 * source.sum()
