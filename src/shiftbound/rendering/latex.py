"""Text and tables as LaTeX that needs only booktabs."""

import re
import unicodedata
from collections.abc import Sequence

_SYMBOLS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "→": r"$\to$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "\N{MINUS SIGN}": "$-$",
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return f"$\\{name.title() if letter.isupper() else name}$"


_ESCAPES = str.maketrans(
    _SYMBOLS
    | {character: "\\" + character for character in "&%$#_{}"}
    # At the start of a row, these would be read as options of the line break before it.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {letter: _greek(letter) for letter in _GREEK}
)


def escape(text: str) -> str:
    """LaTeX that prints `text`. A hyphen that is a number's sign becomes a minus."""
    return re.sub(r"(?<!\S)-(?=\d)", "\N{MINUS SIGN}", text).translate(_ESCAPES)


def tabular(comment: str, alignment: str, header: Sequence[str], body: list[list[str]]) -> str:
    """The cells are LaTeX already. `alignment` has one of l, c and r for each column."""
    first, *rows = (" & ".join(row) + r" \\" for row in (header, *body))
    lines = [f"% {' '.join(comment.split())}", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    return "\n".join([*lines, first, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])
