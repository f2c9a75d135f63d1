"""A table, and its CSV, Markdown, LaTeX and HTML forms. Text stays text in each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from shiftbound.rendering import latex

NOT_AVAILABLE = "n/a"
_NUMBER = re.compile(r"[+-]?[\d.]+( ± [\d.]+)?")


class Cell(NamedTuple):
    text: str
    bold: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    tidy: pd.DataFrame
    """Every row, for the CSV."""
    shown: pd.DataFrame | None = None
    """What a person reads, for the other forms. Without it there is only the CSV."""
    bold: Sequence[tuple[int, int]] = ()
    """The row and column, from 0, of each cell of `shown` to stress."""

    def __post_init__(self) -> None:
        """A missing value is allowed only in a row whose `note` explains it."""
        explained = self.tidy["note"].fillna("") != "" if "note" in self.tidy else False
        if (silent := self.tidy.isna().any(axis=1) & ~pd.Series(explained, self.tidy.index)).any():
            raise ValueError(f"{self.name} has missing values in\n{self.tidy[silent].iloc[0]}")

    def csv(self) -> str:
        return csv_text(self.tidy)

    def files(self) -> dict[str, bytes]:
        texts = {"csv": self.csv()}
        if self.shown is not None:
            texts |= {"md": self._markdown(), "tex": self._latex()}
        return {f"tables/{self.name}.{suffix}": text.encode() for suffix, text in texts.items()}

    @property
    def header(self) -> list[str]:
        return [] if self.shown is None else [str(c).replace("_", " ") for c in self.shown.columns]

    @property
    def cells(self) -> list[list[str]]:
        rows = [] if self.shown is None else self.shown.itertuples(index=False)
        return [[_text(value) for value in row] for row in rows]

    @property
    def body(self) -> list[list[Cell]]:
        bold = set(self.bold)
        return [
            [Cell(text, (row, column) in bold) for column, text in enumerate(texts)]
            for row, texts in enumerate(self.cells)
        ]

    def _markdown(self) -> str:
        def written(cell: Cell) -> str:
            text = re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", cell.text)
            return f"**{text}**" if cell.bold else text

        rows = [[*map(written, row)] for row in ([*map(Cell, self.header)], *self.body)]
        rows.insert(1, ["---"] * len(self.header))
        return "".join([self.caption, "\n\n", *(f"| {' | '.join(row)} |\n" for row in rows)])

    def _latex(self) -> str:
        def written(cell: Cell) -> str:
            text = latex.escape(cell.text)
            return rf"\textbf{{\boldmath {text}}}" if cell.bold else text

        columns = zip(self.header, *self.cells, strict=True)
        alignment = "".join("r" if _are_numbers(cells) else "l" for _, *cells in columns)
        return latex.tabular(
            f"{self.title}. Needs booktabs. {self.caption}",
            alignment,
            [*map(latex.escape, self.header)],
            [[*map(written, row)] for row in self.body],
        )


def _are_numbers(cells: Sequence[str]) -> bool:
    return all(cell in ("", NOT_AVAILABLE) or _NUMBER.fullmatch(cell) for cell in cells)


def csv_text(frame: pd.DataFrame) -> str:
    """No cell that a spreadsheet would run as a formula."""
    text = frame.select_dtypes(exclude=["number", "bool"]).map(_spreadsheet_safe)
    safe = frame.assign(**text).rename(columns=_spreadsheet_safe)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def read_csv(file: str | Path) -> pd.DataFrame:
    """A table's CSV, read back. Names stay text, even `007` or `NA`."""
    names = ("dataset", "domain", "source", "target", "method", "digest", "rows_digest")
    text = dict.fromkeys(names, "str")
    return pd.read_csv(file, dtype=text, keep_default_na=False, na_values=[""])


def averaged(frame: pd.DataFrame, by: list[str], columns: list[str]) -> pd.DataFrame:
    """Means over seeds and halves."""
    return frame.groupby(by, sort=False)[columns].mean().reset_index()


def mean_and_sd(values: pd.Series) -> str:
    return plus_minus(values.mean(), values.std())


def plus_minus(mean: float, spread: float, signed: bool = False) -> str:
    """Like `0.250 ± 0.010`. With no spread, as from one seed, it is the mean alone."""
    if pd.isna(mean):
        return NOT_AVAILABLE
    text = f"{mean:+z.3f}" if signed else f"{mean:z.3f}"
    return text if pd.isna(spread) else f"{text} ± {spread:.3f}"


def _text(value: object) -> str:
    if pd.isna(value):
        return NOT_AVAILABLE
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 100 else f"{value:.0f}"
    return " ".join(str(value).split())


def _spreadsheet_safe(value: object) -> object:
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value
