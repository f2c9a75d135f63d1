"""Discourse B: relations between two sibling leaves in GUM's binary RST trees."""

import re
from pathlib import Path

from shiftbound._support.errors import InputError
from shiftbound.data import files
from shiftbound.data.domain import Domain

_CLASSES = {
    "attribution": ("attribution",),
    "background": ("background", "circumstance", "preparation"),
    "cause": ("cause", "result"),
    "condition": ("condition",),
    "contrast": ("contrast", "antithesis", "concession"),
    "elaboration": ("elaboration",),
    "enablement": ("purpose",),
    "evaluation": ("evaluation",),
    "explanation": ("evidence", "justify", "motivation"),
    "joint": ("joint",),
    "manner-means": ("manner", "means"),
    "summary": ("restatement",),
    "temporal": ("sequence",),
    "topic-comment": ("question", "solutionhood"),
}
_CLASS_OF = {relation: name for name, relations in _CLASSES.items() for relation in relations}
_LEAF = r"\(\s*\w+ \(leaf \d+\) \(rel2par ([^)]+)\) \(text _!((?:(?!_!).)*)_!\)\s*\)"
# In a binary tree, two leaves with no bracket between them are siblings.
_SIBLINGS = re.compile(rf"{_LEAF}\s*{_LEAF}")


def read(path: Path, genre: str) -> Domain:
    texts, labels = [], []
    for name, content in files.matching(path, rf"lisp_binary/GUM_{genre}_[^/]+\.dis").items():
        for left, left_text, right, right_text in _SIBLINGS.findall(content.decode()):
            relation = right if left == "span" else left
            if relation == "same-unit":
                continue
            if relation not in _CLASS_OF:
                raise InputError(f"{name} has the unknown relation '{relation}'. Use GUM 6.2.0.")
            texts.append(f"{left_text} {right_text}".encode())
            labels.append(_CLASS_OF[relation])
    return Domain.named(texts, labels, tuple(_CLASSES))
