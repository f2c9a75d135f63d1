"""When two ways of writing a class or a category may mean the same."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Any

MISSING = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "nan",
        "nat",
        "null",
        "<na>",
        "\\n",
        "?",
        "-",
        "--",
        ".",
        "\u2013",
    }
    | {"\u2014", "#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!"}
)
"""What R, SQL, SAS, pandas and spreadsheets write for no value, in lower case."""
_WHOLE_FLOAT = re.compile(r"(-?\d+)[.,]0{1,2}|(-?\d+)\.0+")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d{1,2})?")


def exact_spelling(value: object) -> str:
    """The same for values that no file could mean to keep apart, such as 1, "1.0" and True."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if whole := _WHOLE_FLOAT.fullmatch(text):
        return whole[1] or whole[2]
    return {"true": "1", "false": "0"}.get(text.casefold(), text)


@lru_cache(maxsize=50_000, typed=True)
def loose_spelling(value: Any) -> str:
    """The same also for another case or width, with a full stop, and for 1, 01 and 1e+00."""
    text = unicodedata.normalize("NFKC", exact_spelling(value)).casefold()
    text = text.removesuffix(".") if text[-2:-1].isalpha() else text
    if len(text) < 28 and _NUMBER.fullmatch(text):  # Decimal would round a longer one
        return f"{Decimal(text).normalize() + 0:f}"
    return text
