"""The two-sample statistics that the divergences are compared with."""

from shiftbound.measures.two_sample import MAX_ROWS, mmd
from shiftbound.study.result import Result
from shiftbound.tasks.packing import unlabelled, unpack_model


def shift_statistic(samples: list[Result], device: str, model: Result | None = None) -> Result:
    """The MMD of the model's softmax outputs, or without a model, of the inputs."""
    sides = [unlabelled(sample, device).inputs[:MAX_ROWS] for sample in samples]
    if model:
        network = unpack_model(model, device)
        sides = [network.evaluate(inputs)[0].softmax(1) for inputs in sides]
    return Result(row={"divergence": mmd(*sides)})
