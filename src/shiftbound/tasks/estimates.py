"""Label-free estimates, by the path that a user's own predictions take."""

from shiftbound.evaluation.assessor import Assessor, Reading
from shiftbound.evaluation.outputs import Told
from shiftbound.evaluation.predictions import Predictions
from shiftbound.study.result import Result
from shiftbound.tasks.packing import unlabelled, unpack_model


def estimate(
    models: list[Result],
    train: Result,
    validation: Result,
    target: Result,
    estimator: str,
    method: str,
    delta: float,
    seed: int,
    device: str,
) -> Result:
    """Assess the first model. `estimator` is the code of `method`, and is here for the key."""
    (on_source, on_target), *others = [
        [
            Predictions(
                network.evaluate(unlabelled(side, device).inputs)[0], None, side.arrays["inputs"]
            )
            for side in (validation, target)
        ]
        for network in (unpack_model(model, device) for model in models)
    ]
    assessor = Assessor(
        on_source,
        validation.arrays["labels"],
        Reading(Told(range(len(train.values["classes"])), "logits")),
        train=(train.arrays["inputs"], train.arrays["labels"]),
        others=[first for first, _ in others],
        seed=seed,
    )
    rows = assessor.read(on_target, [second for _, second in others])
    found, _ = assessor.assess(rows, method, delta)
    arrays = {} if found.row_risk is None else {"row_risk": found.row_risk}
    return Result(arrays, row={"estimate": found.error, "upper": found.upper})
