"""Scenarios: which source is paired with which target."""

from collections.abc import Iterator
from dataclasses import dataclass

from shiftbound.settings.study import SHIFTS, Dataset
from shiftbound.settings.validation import split_shift


@dataclass(frozen=True, order=True)
class Side:
    """One half of a domain, or that half of several domains together."""

    domains: tuple[str, ...]
    """A shifted domain has a name like `mnist_noisy`, and is halved as its original is."""
    half: int

    @property
    def name(self) -> str:
        return "+".join(self.domains)


@dataclass(frozen=True, order=True)
class Pair:
    source: Side
    target: Side
    scenario: str


def pairs_of(dataset: Dataset) -> list[Pair]:
    """No source shares a row with its target, shifted or not."""
    pairs = [
        pair
        for source, target in dataset.pairs or _domain_pairs(dataset)
        for pair in _halves(source, target, dataset.halves == "both")
    ]
    if "multi_source" in dataset.scenarios and not dataset.pairs:
        for target in dataset.domains:
            others = tuple(domain for domain in dataset.domains if domain != target)
            pairs.append(Pair(Side(others, 0), Side((target,), 0), "multi_source"))
    return sorted(pairs)


def _domain_pairs(dataset: Dataset) -> Iterator[tuple[str, str]]:
    for source in dataset.domains:
        for scenario in dataset.scenarios:
            if scenario == "single_source":
                yield from ((source, other) for other in dataset.domains if other != source)
            elif scenario == "within_domain":
                yield source, source
            elif scenario in SHIFTS:
                yield source, f"{source}_{scenario}"


def _halves(source: str, target: str, both: bool) -> Iterator[Pair]:
    original, shift = split_shift(target)
    same_rows = original == source
    scenario = shift or ("within_domain" if same_rows else "single_source")
    for first in (0, 1) if both else (0,):
        for second in (1 - first,) if same_rows else (0, 1) if both else (0,):
            yield Pair(Side((source,), first), Side((target,), second), scenario)
