"""A small shifted problem whose model is the Bayes classifier of its source."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

CENTRES = 1.2 * np.random.default_rng(0).normal(size=(3, 4))
NAMES = np.array(["pear", "Apple", "fig"])


def sample(rows, seed, shift=0.0):
    generator = np.random.default_rng(seed)
    labels = generator.integers(3, size=rows)
    return (CENTRES[labels] + generator.normal(size=(rows, 4)) + shift).astype("f4"), labels


def logits(rows):
    return np.asarray(rows, float)[:, :4] @ CENTRES.T - (CENTRES**2).sum(1) / 2


def probabilities(rows):
    return softmax(logits(rows), axis=1)


def frame(rows):
    return pd.DataFrame(rows, columns=[*"abcd"])


def assert_same(found, expected, tolerance=1e-4):
    figures = [(each.error, each.upper, each.source_error) for each in (found, expected)]
    assert figures[0] == pytest.approx(figures[1], abs=tolerance)


(X, Y), (TARGET, TARGET_Y) = sample(200, 1), sample(150, 2, 0.8)
SOURCE_ERROR = np.mean(logits(X).argmax(1) != Y)
