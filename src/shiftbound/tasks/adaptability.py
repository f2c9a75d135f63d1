"""Adaptability, on the samples and on hold-out rows. These tasks see target labels."""

from shiftbound.measures.adaptability import joint_minimiser
from shiftbound.measures.risk import predict, risk
from shiftbound.networks.stack import Stack
from shiftbound.settings.schedule import Schedule
from shiftbound.study.result import Result
from shiftbound.tasks.packing import labelled, unpack_model
from shiftbound.tasks.sampling import common_classes


def minimiser(
    like: Result, samples: list[Result], schedule: Schedule, seed: int, device: str
) -> Result:
    """The minimiser's predictions on each of the two samples, under their positions."""
    network = _train(like, samples, schedule, seed, device)
    sides = [labelled(sample, device) for sample in samples]
    arrays = {
        str(i): predict(network, side.inputs)[0].cpu().numpy() for i, side in enumerate(sides)
    }
    return Result(arrays, row={"adaptability": sum(risk(network, side) for side in sides)})


def hold_out(
    like: Result,
    samples: list[Result],
    unseen: list[Result],
    schedule: Schedule,
    seed: int,
    device: str,
) -> Result:
    network = _train(like, samples, schedule, seed, device)
    sides = [labelled(sample, device) for sample in unseen]
    return Result(
        errors=[risk(network, side) for side in sides],
        rows=[len(side) for side in sides],
        parameters=network.parameters_per_member,
        class_count=len(like.values["classes"]),
    )


def _train(
    like: Result, samples: list[Result], schedule: Schedule, seed: int, device: str
) -> Stack:
    common_classes(*samples)
    first, second = (labelled(sample, device) for sample in samples)
    return joint_minimiser(unpack_model(like, device), first, second, schedule, seed)
