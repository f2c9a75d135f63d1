"""Searches for disagreement. Each takes the rows to train on, then the held-out rows."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from shiftbound.pipeline.artifacts import Array, Artifact, Sample, UnlabelledSample
from shiftbound.pipeline.tasks.invariant import InvariantModel, with_its_discriminator
from shiftbound.settings.proxy import DisagreementSchedule, Search

if TYPE_CHECKING:
    from shiftbound.measures import proxy_risk


@dataclass(frozen=True)
class Disagreement(Artifact):
    """What a search found, for each member of the candidate."""

    disagreement: list[float | None]
    """None if no check model aligned the domains."""
    feasible_epochs: list[int]
    jensen_shannon: list[float]
    """Of the pretrained check model."""
    flagged: Array
    """The held-out target rows in dispute, as (members, rows)."""


def proxy(
    candidate: InvariantModel,
    check_model: InvariantModel,
    sources: list[Sample],
    targets: list[UnlabelledSample],
    search: Search,
    schedule: DisagreementSchedule,
    seed: int,
) -> Disagreement:
    from shiftbound.measures.proxy_risk import proxy_risk
    from shiftbound.measures.risk import predict
    from shiftbound.pipeline.tasks import tensors

    domains, network = _domains(sources, targets), tensors.network(candidate)
    found = proxy_risk(
        network.evaluate(domains.target.inputs).softmax(2),
        predict(network, domains.held_out_target.inputs),
        with_its_discriminator(check_model, sources[0]),
        domains,
        search.model_copy(update={"training": schedule}),
        seed,
    )
    return _as_artifact(found)


def worst_pair(
    models: list[InvariantModel],
    minus_source: bool,
    sources: list[Sample],
    targets: list[UnlabelledSample],
    search: Search,
    schedule: DisagreementSchedule,
    seed: int,
) -> Disagreement:
    from shiftbound.measures.proxy_risk import worst_disagreement

    first, second = (with_its_discriminator(model, sources[0]) for model in models)
    domains, search = _domains(sources, targets), search.model_copy(update={"training": schedule})
    return _as_artifact(
        worst_disagreement(first, second, domains, search, seed, minus_source=minus_source)
    )


def _domains(sources: list[Sample], targets: list[UnlabelledSample]) -> proxy_risk.Domains:
    from shiftbound.measures.proxy_risk import Domains
    from shiftbound.pipeline.tasks import tensors

    source, held_out_source = map(tensors.labelled, sources)
    target, held_out_target = map(tensors.unlabelled, targets)
    return Domains(source, target, held_out_source, held_out_target)


def _as_artifact(found: proxy_risk.Disagreement) -> Disagreement:
    return Disagreement(
        [None if math.isnan(value) else value for value in found.value.tolist()],
        found.feasible_epochs.tolist(),
        found.divergence.tolist(),
        found.rows.cpu().numpy(),
    )
