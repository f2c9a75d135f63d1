"""Recognise columns of dates, and put their values in order of time."""

import datetime
import re

import pandas as pd

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"({'|'.join(_MONTHS)})[a-z]*\\.?"
_NUMERIC_DAY = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)"
_DAYS = (
    r"(19|20)\d\d[-/](0?[1-9]|1[0-2])|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?/(19|20)\d\d",
    r"(19|20)\d\d-?(w\d\d?|q[1-4]|h[12])|(q[1-4]|h[12])[- ](19|20)\d\d",
    _NUMERIC_DAY,
    rf"\d\d?(st|nd|rd|th|\.)?[- ]?{_MONTH}[- ,]*\d{{2,4}}",
    rf"{_MONTH}[- ](\d\d?(st|nd|rd|th)?,? )?(\d{{4}}|\d\d)",
)
_DATE = rf"([a-z]{{3,9}},? )?({'|'.join(_DAYS)})(,?[ t]\d\d?:\d\d.*|/\d{{4}}-\d\d-\d\d)?"


def holds_dates(values: pd.Series) -> bool:
    """Of a sample of a column's values, none of them missing."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(values.dtype.categories.dtype)
    if values.dtype.kind == "M" or isinstance(values.dtype, pd.PeriodDtype):
        return True
    if values.dtype.kind in "biufm" or values.empty:
        return False
    if isinstance(values.iloc[0], datetime.date):
        return True
    return bool(values.astype("str").str.strip().str.lower().str.fullmatch(_DATE).mean() > 0.9)


def in_order(names: list[str]) -> tuple[list[str], str | None]:
    """Dates by time, months by the calendar, and week 2 before week 10; and any doubt."""
    text = pd.Series(names, dtype="str")
    if text.str.lower().str.fullmatch(_MONTH).all():
        return sorted(names, key=lambda name: _MONTHS.index(name[:3].lower())), None
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.notna().all():
        return text[numbers.argsort(kind="stable")].tolist(), None
    if not holds_dates(text):
        return sorted(names, key=_natural), None
    formats = _readings(text)
    if not formats:
        return sorted(names, key=_natural), None
    # Where 01/02 and 02/02 could be days or months, the closer dates are the likelier.
    orders = [
        text[times.argsort(kind="stable")].tolist()
        for times in sorted(formats, key=lambda times: times.max() - times.min())
    ]
    doubt = (
        f"Dates such as {names[0]} could have the day or the month first. They are listed in "
        "the order that spans the least time."
    )
    return orders[0], doubt if orders[0] != orders[-1] else None


def _readings(text: pd.Series) -> list[pd.Series]:
    """The times under each reading that makes a date of every value."""
    parts = text.str.extract(f"^{_NUMERIC_DAY}\\b(.*)")
    # A quarter's number is read as a month's, which keeps the order.
    spellings = [text.str.replace(r"(?i)^q(\d)[- ](\d{4})$", r"\2-\1", regex=True)]
    spellings[0] = spellings[0].str.replace(r"(?i)^(\d{4})-?q(\d)$", r"\1-\2", regex=True)
    if parts.notna().all(axis=None):
        first, second, year, rest = (parts[place] for place in range(4))
        year = year.where(year.str.len() == 4, "20" + year)
        spellings = [
            (year + "-" + month + "-" + day + rest).where(month.astype(int) <= 12)
            for day, month in ((first, second), (second, first))
        ]
    else:
        spellings[0] = spellings[0].str.replace(r"(?i)^([a-z]+)-(\d\d)$", r"\1 20\2", regex=True)
    readings = [pd.to_datetime(s, format="mixed", errors="coerce", utc=True) for s in spellings]
    return [times for times in readings if times.notna().all()]


def _natural(name: str) -> list[int | str]:
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
