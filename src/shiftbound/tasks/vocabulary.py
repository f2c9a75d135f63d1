"""The columns of a bag of words."""

from shiftbound.features.bag_of_words import commonest
from shiftbound.study.result import Result
from shiftbound.tasks.reading import unpack_domain


def vocabulary(domains: list[Result], size: int) -> Result:
    """`size` counts the overflow slot."""
    rows = (bytes(row) for domain in domains for row in unpack_domain(domain).items)
    return Result(ngrams=commonest(rows, size - 1))
