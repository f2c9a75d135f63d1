"""Weights that were trained elsewhere, as the source model."""

from pathlib import Path

from shiftbound._support.errors import InputError
from shiftbound._support.wording import quoted
from shiftbound.pipeline.artifacts import Model, Sample


def checkpoint(template: Model, file: Path, source: Sample) -> Model:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    from shiftbound.evaluation.class_checks import check_column_order
    from shiftbound.measures.risk import predict
    from shiftbound.networks.stack import Stack
    from shiftbound.pipeline.tasks import tensors

    network = tensors.network(template).network()
    try:
        network.load_state_dict(load_file(file))
    except (RuntimeError, SafetensorError) as error:
        raise InputError(
            f"checkpoint.file: {file} is not a state_dict of this model: {error}"
        ) from error
    model = Stack.of(network)
    decisions = predict(model, tensors.tensor(source.inputs))[0].cpu().numpy()
    remedy = f"checkpoint.file: put the outputs of {file} in the order {quoted(source.classes)}."
    check_column_order(decisions, source.known_labels, "label", "the source", remedy)
    return tensors.as_model(model, template)
