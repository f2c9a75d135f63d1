"""Coverage over the whole path of looks, by simulation."""

import numpy as np
import pytest
from audited import label, target
from scipy.stats import binom

from shiftbound.bounds.binomial import binomial_lower, binomial_upper
from shiftbound.evaluation.audit.audit import Audit

DELTA = 0.2  # large, so that a few runs can tell valid from invalid


def too_many(misses, runs):
    return misses > binom.ppf(0.999, runs, DELTA)


def ever_misses(audit, guide, labels, metric):
    """The bounds only tighten, so the last ones miss if any did."""
    positive = (guide.decisions == 1) * 1 + (labels == 1)
    loss = {
        "error": np.mean(guide.decisions != labels),
        "f1": np.sum(positive == 1) / positive.sum(),
    }[metric]
    lower, upper = audit.ledger.path(metric)[-1]
    return not lower - 1e-12 <= loss <= upper + 1e-12


@pytest.mark.parametrize("runs", [40, pytest.param(400, marks=pytest.mark.full)])
@pytest.mark.parametrize(
    ("risks", "metric"),
    [
        pytest.param("good", "error", marks=pytest.mark.full),
        ("useless", "error"),
        ("reversed", "error"),
        pytest.param("reversed", "f1", marks=pytest.mark.full),
    ],
)
def test_the_interval_holds_at_every_look(risks, metric, runs):
    guide, labels = target(risks=risks)
    audits = (
        label(Audit(guide, delta=DELTA, seed=seed, metric=metric), labels, 1, 19, 40, 140)
        for seed in range(runs)
    )
    assert not too_many(sum(ever_misses(audit, guide, labels, metric) for audit in audits), runs)


def test_a_fixed_sample_interval_looked_at_repeatedly_fails_that_check():
    guide, labels = target()
    wrong, runs, misses = guide.decisions != labels, 50, 0
    for seed in range(runs):
        found = np.cumsum(np.random.default_rng(seed).choice(wrong, 200))
        misses += any(
            not binomial_lower(k, n, DELTA / 2) <= wrong.mean() <= binomial_upper(k, n, DELTA / 2)
            for n, k in enumerate(found, 1)
        )
    assert too_many(misses, runs)


def test_skipping_the_mistakes_cannot_bias_it():
    guide, labels = target()
    wrong, runs, ours, dropping = guide.decisions != labels, 30, 0, 0
    for seed in range(runs):
        audit, kept = Audit(guide, delta=DELTA, seed=seed), []
        for _ in range(3):
            rows = [row for row in audit.next(50) if not (wrong[row] and row % 3)]
            audit.record({row: labels[row] for row in rows})
            kept += rows
        ours += ever_misses(audit, guide, labels, "error")
        dropping += binomial_upper(wrong[kept].sum(), len(kept), DELTA / 2) < wrong.mean()
    assert too_many(dropping, runs) and not too_many(ours, runs)


@pytest.mark.parametrize("runs", [20, pytest.param(200, marks=pytest.mark.full)])
def test_a_model_just_over_the_limit_seldom_passes(runs):
    guide, labels = target()
    limit, passes = np.mean(guide.decisions != labels) - 1e-4, 0
    for seed in range(runs):
        audit = Audit(guide, delta=DELTA, seed=seed, limit=limit)
        passes += any(label(audit, labels, 50).gate() for _ in range(4))
    assert not too_many(passes, runs)
