"""Which of a file's columns hold scores, and of which classes."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shiftbound.data.classes import Classes, in_class_order
from shiftbound.data.inputs.numbers import read_numbers
from shiftbound.data.inputs.table import Table, plain_name
from shiftbound.evaluation.scores import ScoreKind, kind_of_columns

_WORD = r"log_?probs?|log_?proba|log_?p|logits?|probabilit(?:y|ies)|probas?|probs?|p|scores?"
_STEM = rf"(?:(?:y|y_pred|pred|predict|predicted|prediction|class)_)?(?:{_WORD})"
_CLASS_LAST = re.compile(rf"({_STEM})(?:[-_:.]_?|[(\[]|(?=\d))(.+?)[)\]]?", re.IGNORECASE)
_CLASS_FIRST = re.compile(rf"(.+?)_({_STEM})", re.IGNORECASE)
_VAGUE = re.compile(r"p\d|score|.*_(p|score)$")
"""Such as score_1 or p1, which alone are likelier to be features."""
_ALONE = re.compile(rf"(?!p$|scores?$){_STEM}")


@dataclass(frozen=True)
class ScoreColumns:
    names: Sequence[str] = ()
    classes: Sequence[Any] | None = None
    """Where the columns' names say."""
    unused: Sequence[str] = ()
    """The same scores in another form, which are no features either."""

    @property
    def kind(self) -> ScoreKind | None:
        return "logits" if self.names and all("logit" in name for name in self.names) else None


def find_scores(
    table: Table,
    given: Sequence[str],
    classes: Classes,
    taken: Collection[str],
    has_decisions: bool,
) -> ScoreColumns:
    """`classes` are those of the labels and the decisions. Columns in `taken` have other roles."""
    if given:
        names = [str(table.find(name, (), "--score")) for name in given]
        suffixes = {name: _split(name)[1] or name for name in names}
        return _of_classes(table, suffixes, classes, True) or ScoreColumns(names)
    free = [name for name in table.frame.columns if name not in taken]
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name in free:
        stem, suffix = _split(name)
        if suffix:
            families[stem][name] = suffix
    found = [_of_classes(table, suffixes, classes, False) for suffixes in families.values()]
    bare = {name: name for name in free if _class_of(name, classes) is not None}
    if len(bare) > 1 and _adds_up(table, bare):
        found.append(_of_classes(table, bare, classes, False))
    if len(classes) <= 2 or has_decisions:
        alone = [n for n in free if _ALONE.fullmatch(n) or (n == "confidence" and has_decisions)]
        found += [ScoreColumns([name]) for name in alone if _holds_numbers(table, name)]
    options = sorted(filter(None, found), key=lambda option: (-len(option.names), option.names))
    if not options:
        return ScoreColumns()
    unused = [name for option in options[1:] for name in option.names]
    return ScoreColumns(options[0].names, options[0].classes, unused)


def _split(name: str) -> tuple[str, str]:
    """The word for a score and the class, as in p_cat, P(cat) or cat_prob."""
    if _ALONE.fullmatch(name):
        return name, ""
    if match := _CLASS_LAST.fullmatch(name):
        return match[1].lower(), match[2]
    if match := _CLASS_FIRST.fullmatch(name):
        return "_" + match[2].lower(), match[1]
    return name, ""


def _of_classes(
    table: Table, suffixes: dict[str, str], classes: Classes, is_given: bool
) -> ScoreColumns | None:
    known = {name: _class_of(suffix, classes) for name, suffix in suffixes.items()}
    numbered = {name: int(suffix) for name, suffix in suffixes.items() if suffix.isdecimal()}
    is_named = len({*known.values()} - {None}) == len(classes)
    if not is_named and len(numbered) > 1 and sorted(numbered.values()) == [*range(len(numbered))]:
        names = sorted(numbered, key=numbered.__getitem__)
        if is_given or not _VAGUE.match(names[0]) or _adds_up(table, names):
            return ScoreColumns(names)
    named = {name: label for name, label in known.items() if label is not None}
    if not named:
        return None
    # p_value is a feature, but p_lynx is the score of a class with no labels if the sum needs it.
    is_logit = "logit" in next(iter(named))
    is_vague = _VAGUE.match(next(iter(named)))
    if is_given or is_logit or (len(known) > 1 and _adds_up(table, known)):
        named = {name: suffixes[name] if label is None else label for name, label in known.items()}
    elif is_vague and len(named) < len(classes):
        return None
    if len(named) == 1:
        ((name, scored),) = named.items()
        others = [label for label in classes.names if label != scored]
        return ScoreColumns([name], [*others, scored]) if len(others) == 1 else ScoreColumns([name])
    columns = {str(label): name for name, label in named.items()}
    ordered = in_class_order(named.values())
    return ScoreColumns([columns[str(label)] for label in ordered], ordered)


def _class_of(suffix: str, classes: Classes) -> Any:
    for spelling in (suffix, suffix.replace("_", " "), suffix.removeprefix("class_")):
        if (index := classes.index(spelling)) >= 0:
            return classes.names[index]
    if "_" not in suffix:
        return None
    return next((name for name in classes.names if plain_name(name) == suffix), None)


def _holds_numbers(table: Table, name: str) -> bool:
    return bool(read_numbers(table.frame[name].head(200), table.decimal).unread.mean() < 0.5)


def _adds_up(table: Table, names: Collection[str]) -> bool:
    """Whether these columns are probabilities of all the classes."""
    if len(names) == 1:
        return False
    columns = [read_numbers(table.frame[name].head(200), table.decimal).values for name in names]
    sample = np.nan_to_num(np.column_stack(columns))
    return kind_of_columns(sample) in ("probabilities", "percentages", "log_probabilities")
