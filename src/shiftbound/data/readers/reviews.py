"""Sentiment data: Blitzer's Amazon reviews, and the Sentiment Labelled Sentences."""

from pathlib import Path

from shiftbound._support.errors import InputError
from shiftbound.data import files
from shiftbound.data.domain import Domain

_CLASSES = ("negative", "positive")


def read_amazon(path: Path, domain: str) -> Domain:
    """Each row is a review's `ngram:count` entries, separated by spaces."""
    rows = [
        row
        for polarity in _CLASSES
        for row in _rows(*files.single(path, rf"{domain}/{polarity}\.review"), "#label#:", _CLASSES)
    ]
    return _domain(rows)


def read_sentences(path: Path, domain: str) -> Domain:
    return _domain(_rows(*files.single(path, rf"{domain}_labelled\.txt"), "\t", ("0", "1")))


def _rows(name: str, content: bytes, mark: str, labels: tuple[str, str]) -> list[tuple[str, str]]:
    rows = []
    for line in files.lines(content):
        text, _, label = line.rstrip().rpartition(mark)
        if label.strip() not in labels:
            raise InputError(
                f"{name}: the line that ends {line[-40:]!r} must end in {mark!r} and then "
                f"{' or '.join(labels)}."
            )
        rows.append((text.strip(), _CLASSES[labels.index(label.strip())]))
    return rows


def _domain(rows: list[tuple[str, str]]) -> Domain:
    return Domain.named([text.encode() for text, _ in rows], [label for _, label in rows], _CLASSES)
