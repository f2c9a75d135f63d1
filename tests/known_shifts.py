"""Shifts of one small problem whose labels are known, for testing estimators."""

import numpy as np
from scipy.special import expit

from shiftbound.estimators.evidence import Evidence, Outputs, Shift, Source

_DIRECTION = np.array([1.0, 0.5, 0.5, 0.3, 0, 0])


def draw(count, seed, prior=0.5):
    """Two Gaussian classes. The first column says the most, and the last two nothing."""
    generator = np.random.default_rng(seed)
    labels = (generator.random(count) < prior).astype(int)
    rows = generator.normal(size=(count, 6)) + np.outer(2 * labels - 1, _DIRECTION)
    return rows.astype(np.float32), labels


def outputs(rows, bias=0.0, direction=_DIRECTION):
    chance = expit(2 * rows @ direction + bias)
    return Outputs.of(np.column_stack([1 - chance, chance]))


def target(kind, count=1000, seed=1):
    rows, labels = draw(8 * count, seed, prior=0.05 if kind == "label_shift" else 0.5)
    if kind == "segment":  # the hard rows, and as labelled in the source
        kept = np.abs(rows[:, 0]) < 0.4
        rows, labels = rows[kept], labels[kept]
    if kind == "offset":
        rows[:, 0] += 3
    return rows[:count], labels[:count]


def case(kind, source_rows=1000, target_rows=1000, seed=0, features=True):
    """The evidence, and the target's labels. Under label shift the model favours the rare class."""
    rows, labels = draw(source_rows, 2 * seed)
    moved, truth = target(kind, target_rows, 2 * seed + 1)
    bias = 2.5 if kind == "label_shift" else 0.0
    shift = Shift(Source(labels, 2, rows), moved) if features else Shift(Source(labels, 2))
    return Evidence(shift, outputs(rows, bias), outputs(moved, bias)), truth


def shortcut_case():
    """The model reads one column, which stops telling the classes apart. The others still do."""
    (rows, labels), (moved, truth) = draw(600, 0), draw(600, 1)
    for side, classes in ((rows, labels), (moved, truth)):
        side[:, 1:] += 1.5 * (2 * classes - 1)[:, None]
    moved[:, 0] -= 2 * truth - 1
    first, *directions = np.eye(6)[0], *(1 + np.random.default_rng(0).normal(0, 0.5, (3, 6)))
    others = tuple(
        (outputs(rows, 0, each).decisions, outputs(moved, 0, each).decisions) for each in directions
    )
    sides = outputs(rows, 0, first), outputs(moved, 0, first)
    return Evidence(Shift(Source(labels, 2, rows), moved), *sides, others), truth


def true_error(evidence, labels):
    return float(np.mean(evidence.on_target.decisions != labels))
