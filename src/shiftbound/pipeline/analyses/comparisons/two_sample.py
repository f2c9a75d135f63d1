"""The two-sample statistics that the divergences are compared with."""

from shiftbound.pipeline.artifacts import Divergence, Model, UnlabelledSample


def shift_statistic(samples: list[UnlabelledSample], model: Model | None) -> Divergence:
    """The MMD of the model's softmax outputs, or without a model, of the inputs."""
    from shiftbound.measures.two_sample import MAX_ROWS, mmd
    from shiftbound.pipeline.tasks import tensors

    sides = [tensors.tensor(sample.inputs[:MAX_ROWS]) for sample in samples]
    if model:
        network = tensors.network(model)
        sides = [network.evaluate(inputs)[0].softmax(1) for inputs in sides]
    return Divergence(mmd(*sides))
