"""A search's disagreement beside the true errors. Nothing here trains."""

from dataclasses import dataclass

from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.tasks.invariant import ErrorsByMember, HeldOutErrors
from shiftbound.pipeline.tasks.proxy import Disagreement


@dataclass(frozen=True)
class ScoredSearch(ErrorsByMember):
    disagreement: list[float | None]
    feasible_epochs: list[int]
    jensen_shannon: list[float]
    note: list[str]


def beside_errors(search: Disagreement, errors: HeldOutErrors) -> ScoredSearch:
    return ScoredSearch(
        errors.source_error,
        errors.target_error,
        errors.confidence_score,
        errors.majority_error,
        errors.epoch,
        search.disagreement,
        search.feasible_epochs,
        search.jensen_shannon,
        [NOT_ALIGNED if value is None else "" for value in search.disagreement],
    )
