"""A table, and its CSV, Markdown, LaTeX and HTML forms. Text stays text in each."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

NOT_AVAILABLE = "n/a"
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
_LATEX |= {character: "\\" + character for character in "&%$#_{}"} | {"±": r"$\pm$"}


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    tidy: pd.DataFrame
    """Every row, for the CSV."""
    shown: pd.DataFrame | None = None
    """What a person reads, for the other forms. Without it there is only the CSV."""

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

    def _markdown(self) -> str:
        rows = [
            [re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", cell) for cell in row]
            for row in (self.header, *self.cells)
        ]
        rows.insert(1, ["---"] * len(self.header))
        return "".join([self.caption, "\n\n", *(f"| {' | '.join(row)} |\n" for row in rows)])

    def _latex(self) -> str:
        escape = str.maketrans(_LATEX)
        header, *body = (
            " & ".join(cell.translate(escape) for cell in row) + r" \\"
            for row in (self.header, *self.cells)
        )
        begin = rf"\begin{{tabular}}{{{'l' * len(self.header)}}}"
        lines = [f"% {self.title}. Needs booktabs.", begin, r"\toprule", header, r"\midrule", *body]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def csv_text(frame: pd.DataFrame) -> str:
    """No cell that a spreadsheet would run as a formula."""
    text = frame.select_dtypes(exclude=["number", "bool"]).map(_spreadsheet_safe)
    safe = frame.assign(**text).rename(columns=_spreadsheet_safe)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def read_csv(file: str | Path) -> pd.DataFrame:
    """A table's CSV, read back. Names stay text, even `007` or `NA`."""
    text = dict.fromkeys(("dataset", "domain", "source", "target", "digest", "rows_digest"), "str")
    return pd.read_csv(file, dtype=text, keep_default_na=False, na_values=[""])


def averaged(frame: pd.DataFrame, by: list[str], columns: list[str]) -> pd.DataFrame:
    """Means over seeds and halves."""
    return frame.groupby(by, sort=False)[columns].mean().reset_index()


def mean_and_sd(values: pd.Series) -> str:
    return f"{values.mean():.3f} ± " + (f"{values.std():.3f}" if len(values) > 1 else NOT_AVAILABLE)


def _text(value: object) -> str:
    if pd.isna(value):
        return NOT_AVAILABLE
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 100 else f"{value:.0f}"
    return " ".join(str(value).split())


def _spreadsheet_safe(value: object) -> object:
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value
