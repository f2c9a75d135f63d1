"""The columns of a bag of words."""

from dataclasses import dataclass

from shiftbound.pipeline.artifacts import Artifact, RawDomain
from shiftbound.pipeline.tasks.reading import reserved_rows, unpack_domain


@dataclass(frozen=True)
class Vocabulary(Artifact):
    ngrams: list[str]


def vocabulary(domains: list[RawDomain], size: int, share: float) -> Vocabulary:
    """From the last `share` of each domain's rows, which no sample has; with 0, from all of them.

    `size` counts the overflow slot.
    """
    from shiftbound.features.bag_of_words import commonest

    rows = (
        bytes(row)
        for domain in domains
        for row in unpack_domain(domain).items[-reserved_rows(domain.rows, share or 1) :]
    )
    return Vocabulary(commonest(rows, size - 1))
