"""Targets with known labels, for the tests of the audit."""

import numpy as np
from scipy.special import expit

from shiftbound.evaluation.audit.audit import Audit
from shiftbound.evaluation.audit.guide import Guide


def target(rows=1000, classes=2, seed=0, risks="good"):
    """A guide and the true labels. The risks are `good`, `useless` or `reversed`."""
    generator = np.random.default_rng(seed)
    decisions = generator.integers(classes, size=rows)
    risk = expit(generator.normal(-2, 2.5, rows))
    wrong = generator.random(rows) < risk
    labels = (decisions + wrong * generator.integers(1, classes, rows)) % classes
    told = {"good": risk, "useless": generator.permutation(risk), "reversed": 1 - risk}[risks]
    error = float(told.mean())
    return Guide(range(classes), decisions, error, error - 0.05, error + 0.05, told), labels


def label(audit: Audit, labels, *batches):
    for size in batches:
        audit.record({row: labels[row] for row in audit.next(size)})
    return audit
