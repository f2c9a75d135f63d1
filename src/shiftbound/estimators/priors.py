"""Class priors: counting them, estimating them without labels, and imposing them on rows."""

import numpy as np

from shiftbound.estimators.evidence import Array

_TINY = 1e-12
_BALANCING_STEPS, _EM_STEPS, _EM_TOLERANCE = 30, 200, 1e-5


def class_priors(labels: Array, classes: int) -> Array:
    """The share of each class among the labels."""
    return np.asarray(np.bincount(labels, minlength=classes) / len(labels))


def reweighted(probabilities: Array, factors: Array | float = 1.0) -> Array:
    """Multiply each class's probability by its factor, and make each row sum to 1 again."""
    scaled = probabilities * np.asarray(factors, probabilities.dtype) + _TINY
    scaled /= scaled.sum(1, keepdims=True)
    return np.asarray(scaled)


def balanced(probabilities: Array, priors: Array) -> Array:
    """Reweight the classes until the rows' mean equals `priors` (Sinkhorn's iteration)."""
    positive = probabilities + 1e-9
    factors = np.ones(len(priors), positive.dtype)
    for _ in range(_BALANCING_STEPS):
        factors[:] = (priors + _TINY) / ((1 / (positive @ factors)) @ positive / len(positive))
    return reweighted(positive, factors)


def likeliest_prior_ratios(probabilities: Array, priors: Array) -> Array:
    """Target over source priors, by maximum likelihood under label shift.

    Parameters
    ----------
    probabilities : ndarray of shape (rows, classes)
        For target rows, calibrated on the source.
    priors : ndarray of shape (classes,)
        The source's.

    References
    ----------
    Saerens, Latinne and Decaestecker (2002), Adjusting the outputs of a classifier to new a
    priori probabilities.
    """
    ratios = np.ones(len(priors), probabilities.dtype)
    for _ in range(_EM_STEPS):
        shares = ratios * ((1 / (probabilities @ ratios + _TINY)) @ probabilities)
        shares /= len(probabilities)
        step = np.abs(shares - ratios * priors).sum()
        ratios[:] = np.divide(shares, priors, out=np.zeros(len(priors)), where=priors > 0)
        if step < _EM_TOLERANCE:
            break
    return ratios
