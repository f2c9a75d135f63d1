"""A search's disagreement beside the true errors. Nothing here trains."""

from dataclasses import dataclass

from shiftbound.pipeline.tasks.invariant import ErrorsByMember, HeldOutErrors
from shiftbound.pipeline.tasks.proxy import Disagreement


@dataclass(frozen=True)
class ScoredSearch(ErrorsByMember):
    disagreement: list[float]
    feasible_epochs: list[int]


def beside_errors(search: Disagreement, errors: HeldOutErrors) -> ScoredSearch:
    return ScoredSearch(
        errors.source_error,
        errors.target_error,
        errors.confidence_score,
        errors.majority_error,
        errors.epoch,
        search.disagreement,
        search.feasible_epochs,
    )
