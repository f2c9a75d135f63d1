"""The label-free guide, and then audits that ask the target for its labels."""

from dataclasses import dataclass

import numpy as np

from shiftbound._support.seeds import derive_seed
from shiftbound.pipeline.analyses.estimates.tasks import assessor_and_target
from shiftbound.pipeline.artifacts import Array, Artifact, Model, Sample, UnlabelledSample


@dataclass(frozen=True)
class StoredGuide(Artifact):
    """The parts of a `Guide` that an audit of the error uses."""

    decisions: Array
    error: float
    lower: float | None
    upper: float | None
    row_risk: Array | None
    confidence: Array | None
    features: Array | None


@dataclass(frozen=True)
class Rehearsed(Artifact):
    """One entry for each way of sampling and number of labels."""

    sampling: list[str]
    labels: list[int]
    absolute_error: list[float]
    width: list[float]
    coverage: list[float]
    target_error: float
    label_free_error: float


def guide(
    model: Model,
    train: Sample,
    validation: Sample,
    target: UnlabelledSample,
    estimator: str,
    delta: float,
    seed: int,
) -> StoredGuide:
    """`estimator` is the code of `auto`, and is here for the key."""
    from shiftbound.evaluation.audit.clues import Clues

    assessor, rows = assessor_and_target([model], train, validation, target, seed)
    found, clues = assessor.assess(rows, "auto", delta)[0], Clues(rows, assessor.encoder(rows))
    return StoredGuide(
        found.decisions,
        found.error,
        found.lower,
        found.upper,
        found.row_risk,
        clues.confidence(),
        clues.features(),
    )


def rehearse(
    stored: StoredGuide,
    target: Sample,
    budgets: list[int],
    batch: int,
    runs: int,
    delta: float,
    seed: int,
) -> Rehearsed:
    """The audit's figures are means over `runs`; uniform sampling's are exact expectations."""
    from shiftbound.evaluation.audit.audit import Audit
    from shiftbound.evaluation.audit.guide import Guide
    from shiftbound.evaluation.audit.rehearsal import audit_scores, uniform_score

    labels = target.known_labels
    parts = {name: value for name, value in vars(stored).items() if name != "restarts"}
    told = Guide(range(max(len(target.classes), stored.decisions.max() + 1)), **parts)
    mistakes, rows = int(np.sum(labels != stored.decisions)), len(labels)
    budgets = [budget for budget in budgets if budget <= rows] or [rows]
    audits = (Audit(told, delta=delta, seed=derive_seed(seed, run)) for run in range(runs))
    played = [audit_scores(audit, labels, mistakes / rows, budgets, batch) for audit in audits]
    uniform = [uniform_score(mistakes, rows, budget, delta) for budget in budgets]
    absolute_error, width, coverage = np.vstack([np.mean(played, axis=0), uniform]).T.tolist()
    return Rehearsed(
        ["audit"] * len(budgets) + ["uniform"] * len(budgets),
        2 * budgets,
        absolute_error,
        width,
        coverage,
        mistakes / rows,
        abs(stored.error - mistakes / rows),
    )
