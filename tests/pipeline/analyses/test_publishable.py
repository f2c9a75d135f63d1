"""Tables that compile, figures in the size and colours asked for, and the order of the page."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from latex import compiled
from PIL import Image
from studies import tiny

from shiftbound._support.errors import InputError
from shiftbound.pipeline.claims.ledger import claims
from shiftbound.pipeline.page import page
from shiftbound.pipeline.tasks.rendering import StoredTable
from shiftbound.rendering.figure import PALETTE, Canvas, style
from shiftbound.rendering.table import Table, mean_and_sd, plus_minus
from shiftbound.settings.validation import parse_config

NAMES = [r"50%_of & #1 \input{x} $~^", "[1] a|b <c>", "* first", "λ=0.1, Ω → é"]


def html_of(*tables):
    return page("study", list(tables), []).files[".html"].tobytes().decode()


def test_any_name_compiles_and_the_best_is_bold_in_each_form(tmp_path):
    frame = pd.DataFrame({"name": NAMES, "risk": ["0.250 ± 0.010", "-0.100", "0.300", "n/a"]})
    table = Table("t", "Two\nlines", "100% of\nit", frame, frame, bold=[(1, 1)])
    _, markdown, latex = (content.decode() for content in table.files().values())
    assert "| **-0.100** |" in markdown
    assert r"\begin{tabular}{lr}" in latex
    assert latex.count("textbf") == latex.count(r"\textbf{\boldmath $-$0.100}") == 1
    stored = StoredTable.load(*StoredTable.of(table, []).save())
    assert "<td><strong>-0.100</strong></td>" in html_of(stored)
    assert compiled(tmp_path, latex)
    assert not compiled(tmp_path, latex.replace(r"\_", "_"))


def test_one_seed_has_no_spread():
    assert mean_and_sd(pd.Series([0.25])) == "0.250"
    assert mean_and_sd(pd.Series([0.2, 0.3, 0.4])) == "0.300 ± 0.100"
    assert plus_minus(-1e-9, math.nan, signed=True) == "+0.000"


def test_a_figure_takes_its_size_font_and_palette():
    with style(dpi=50, width=3, height=2.5, font_size=7, palette=["#ff0000"]):
        canvas = Canvas(2)
        for axes, colour in zip(canvas.axes, PALETTE, strict=False):
            axes.bar([0], [1], color=colour)
            axes.set_xlabel("x")
        png = canvas.finish("f", "", "").png
    picture = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
    assert picture.shape[:2] == (250, 150)
    assert canvas.axes[0].xaxis.label.get_fontsize() == pytest.approx(7)
    # The panels wrap, and the second has a colour of its own.
    assert picture[60, 80].tolist() == [255, 0, 0] != picture[180, 80].tolist()
    assert Canvas(1).figure.get_figwidth() == 6


@pytest.mark.parametrize("palette", ["Set22", ["navy", "no such colour"]])
def test_an_unknown_palette_is_refused_before_any_work(palette, tmp_path):
    with pytest.raises(InputError, match=r"figures\.palette: .*Give a palette's name"):
        parse_config(tiny(tmp_path, figures={"palette": palette}))


def test_a_page_has_no_claims_if_the_study_bears_on_none():
    frame = pd.DataFrame({"dataset": ["x"], "note": [""]})
    data = StoredTable.of(Table("data", "Data", "", frame, frame), ["A finding."])
    html = html_of(data, claims([data]))
    assert "Claims" not in html and "not run" not in html
    assert html.index("A finding.") < html.index("<table>")
