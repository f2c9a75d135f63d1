"""Divergences. No sample given to these tasks has labels."""

from shiftbound.measures.divergence import dependent_divergence, independent_divergence
from shiftbound.settings.pac_bayes import Adversaries, Critics
from shiftbound.settings.schedule import Schedule
from shiftbound.study.result import Result
from shiftbound.tasks.packing import unlabelled, unpack_model, unpack_posterior


def dependent(
    model: Result,
    samples: list[Result],
    schedule: Schedule,
    critics: Critics,
    held_out: bool,
    seed: int,
    device: str,
) -> Result:
    source, target = (unlabelled(sample, device) for sample in samples)
    network = unpack_model(model, device)
    (value,) = dependent_divergence(
        network, source, target, schedule, seed, critics=critics, held_out=held_out
    )
    return Result(row={"divergence": value})


def independent(
    model: Result,
    samples: list[Result],
    schedule: Schedule,
    critics: Adversaries,
    held_out: bool,
    seed: int,
    device: str,
) -> Result:
    first, second = (unlabelled(sample, device) for sample in samples)
    like = unpack_model(model, device)
    value = independent_divergence(
        like, first, second, schedule, seed, critics=critics, held_out=held_out
    )
    return Result(row={"divergence": value})


def monte_carlo(
    posterior: Result,
    samples: list[Result],
    count: int,
    draw_seed: int,
    schedule: Schedule,
    critics: Adversaries,
    seed: int,
    device: str,
) -> Result:
    """Eq. 16: the model-dependent divergence of each of the posterior's first draws."""
    source, target = (unlabelled(sample, device) for sample in samples)
    networks = unpack_posterior(posterior, device).draws(range(count), draw_seed)
    return Result(
        row={
            "divergence": dependent_divergence(
                networks, source, target, schedule, seed, critics=critics
            )
        }
    )
