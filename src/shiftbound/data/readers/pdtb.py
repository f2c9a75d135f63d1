"""Discourse A: implicit relations in DISRPT `.rels` files, by their top-level PDTB sense."""

import re
from pathlib import Path

from shiftbound._support.errors import InputError
from shiftbound.data import files
from shiftbound.data.domain import Domain

SENSES = ("comparison", "contingency", "expansion", "temporal")
# BioDRB has a flatter hierarchy. Sicilia et al.'s code folds it into PDTB's classes this way.
_OF_BIODRB = (
    dict.fromkeys(("concession", "contrast"), "comparison")
    | dict.fromkeys(("cause", "condition", "purpose"), "contingency")
    | dict.fromkeys(("alternative", "background", "circumstance", "conjunction"), "expansion")
    | dict.fromkeys(("continuation", "exception", "instantiation"), "expansion")
    | dict.fromkeys(("reinforcement", "restatement", "similarity"), "expansion")
)
_COLUMNS = ("unit1_txt", "unit2_txt", "rel_type", "orig_label")
# GUM's reddit genre is distributed without its text, and Sicilia et al. predate its later genres.
_GENRES = "academic|bio|fiction|interview|news|voyage|whow"


def read(path: Path, _: str) -> Domain:
    """Every `.rels` file of a corpus."""
    return _implicit_relations(files.matching(path, r"[^/]+\.rels"))


def read_gdtb(path: Path, domain: str) -> Domain:
    """One genre of GDTB, or all seven."""
    genre = _GENRES if domain == "gdtb" else domain
    return _implicit_relations(files.matching(path, rf"gdtb/disrpt/GUM_({genre})_[^/]+\.rels"))


def _implicit_relations(documents: dict[str, bytes]) -> Domain:
    texts, labels = [], []
    for name, content in documents.items():
        for first, second, kind, label in _records(name, content):
            sense = re.split(r"[.;]", label.lower())[0]
            sense = _OF_BIODRB.get(sense, sense)
            if kind.lower() != "implicit" or sense not in SENSES:
                continue
            text = " ".join(f"{first} {second}".replace("<*>", " ").split())
            if not text.strip("_ "):
                raise InputError(
                    f"{name} has underscores in place of its text. Restore the text from your "
                    "licensed copy of the corpus first."
                )
            texts.append(text.encode())
            labels.append(sense)
    return Domain.named(texts, labels, SENSES)


def _records(name: str, content: bytes) -> list[list[str]]:
    header, *rows = [[cell.strip() for cell in line.split("\t")] for line in files.lines(content)]
    header = [column.lower() for column in header]
    if missing := [column for column in _COLUMNS if column not in header]:
        raise InputError(f"{name}: the tab-separated first line lacks {', '.join(missing)}.")
    positions = [header.index(column) for column in _COLUMNS]
    for row in rows:
        if len(row) <= max(positions):
            raise InputError(f"{name}: the line that starts {row[:3]} has too few columns.")
    return [[row[position] for position in positions] for row in rows]
