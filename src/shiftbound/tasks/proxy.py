"""Searches for disagreement. `samples` are the fields of `Domains`; the targets have no labels."""

from shiftbound.measures.proxy_risk import Disagreement, Domains, proxy_risk, worst_disagreement
from shiftbound.measures.risk import predict
from shiftbound.settings.proxy import DisagreementSchedule, Search
from shiftbound.study.result import Result
from shiftbound.tasks.invariant import unpack_classifier
from shiftbound.tasks.packing import labelled, unlabelled, unpack_model


def proxy(
    candidate: Result,
    check_model: Result,
    samples: list[Result],
    search: Search,
    schedule: DisagreementSchedule,
    seed: int,
    device: str,
) -> Result:
    domains, network = _domains(samples, device), unpack_model(candidate, device)
    found = proxy_risk(
        network.evaluate(domains.target.inputs).softmax(2),
        predict(network, domains.held_out_target.inputs),
        unpack_classifier(check_model, samples[0], device),
        domains,
        search.model_copy(update={"training": schedule}),
        seed,
    )
    return _packed(found)


def worst_pair(
    models: list[Result],
    minus_source: bool,
    samples: list[Result],
    search: Search,
    schedule: DisagreementSchedule,
    seed: int,
    device: str,
) -> Result:
    first, second = (unpack_classifier(model, samples[0], device) for model in models)
    search = search.model_copy(update={"training": schedule})
    return _packed(
        worst_disagreement(
            first, second, _domains(samples, device), search, seed, minus_source=minus_source
        )
    )


def _domains(samples: list[Result], device: str) -> Domains:
    source, held_out_source = (labelled(sample, device) for sample in samples[0::2])
    target, held_out_target = (unlabelled(sample, device) for sample in samples[1::2])
    return Domains(source, target, held_out_source, held_out_target)


def _packed(found: Disagreement) -> Result:
    columns = {
        "disagreement": found.value.tolist(),
        "feasible_epochs": found.feasible_epochs.tolist(),
    }
    return Result({"flagged": found.rows.cpu().numpy()}, columns=columns)
