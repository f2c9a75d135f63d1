"""Label-free estimates, by the path that a user's own predictions take."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from shiftbound._support.errors import NotAligned
from shiftbound.pipeline.artifacts import (
    Array,
    Artifact,
    Model,
    Sample,
    UnlabelledSample,
)

if TYPE_CHECKING:
    from shiftbound.evaluation.assessor import Assessor, Target
    from shiftbound.networks.stack import Stack

_ANY_DELTA = 0.05


@dataclass(frozen=True)
class Estimated(Artifact):
    estimate: float | None
    """None if no check model aligned the domains."""
    upper: float | None
    row_risk: Array | None


def estimate(
    models: list[Model],
    train: Sample,
    validation: Sample,
    target: UnlabelledSample,
    estimator: str,
    method: str,
    delta: float | None,
    seed: int,
) -> Estimated:
    """Assess the first model. `estimator` is the code of `method`, and is here for the key.

    `delta` is None for a method that makes no use of it.
    """
    assessor, rows = assessor_and_target(models, train, validation, target, seed)
    try:
        found, _ = assessor.assess(rows, method, _ANY_DELTA if delta is None else delta)
    except NotAligned:
        return Estimated(None, None, None)
    return Estimated(found.error, found.upper, found.row_risk)


def assessor_and_target(
    models: list[Model], train: Sample, validation: Sample, target: UnlabelledSample, seed: int
) -> tuple[Assessor, Target]:
    from shiftbound.evaluation.assessor import Assessor, Reading
    from shiftbound.evaluation.outputs import Told
    from shiftbound.evaluation.predictions import Predictions
    from shiftbound.pipeline.tasks import tensors

    def predictions(network: Stack, inputs: Array) -> Predictions:
        scores = network.evaluate(tensors.tensor(inputs))[0]
        # Stated, so that a fit worse than chance is not refused as columns in the wrong order.
        return Predictions(scores, scores.argmax(1), inputs)

    (on_source, on_target), *others = [
        [predictions(network, side.inputs) for side in (validation, target)]
        for network in map(tensors.network, models)
    ]
    assessor = Assessor(
        on_source,
        validation.known_labels,
        Reading(Told(range(len(train.classes)), "logits")),
        train=(train.inputs, train.known_labels),
        others=[first for first, _ in others],
        seed=seed,
    )
    return assessor, assessor.read(on_target, [second for _, second in others])
