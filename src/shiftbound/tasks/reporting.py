"""Tables, figures and the page. Each array of these results is a file's bytes, under its name."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from shiftbound.rendering.page import render_page
from shiftbound.report.contents import figures_of, tables_of
from shiftbound.report.summary import summarise
from shiftbound.study.result import Result


def report(rows: Result, study: str, dpi: int) -> Result:
    collected = json.loads(rows.arrays["tables"].tobytes())
    frames = {name: _frame(table) for name, table in collected.items()}
    tables, figures = tables_of(frames), figures_of(frames, dpi)
    summary = summarise({table.name: table.tidy for table in tables})
    files = {name: content for table in tables for name, content in table.files().items()}
    files |= {name: content for figure in figures for name, content in figure.files().items()}
    files["report.html"] = render_page(study, summary, tables, figures).encode()
    return Result(_as_arrays(files), summary=summary.text())


def _as_arrays(files: Mapping[str, bytes]) -> dict[str, Any]:
    return {name: np.frombuffer(content, np.uint8) for name, content in files.items()}


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """A column of nothing but None holds numbers that are not available."""
    frame = pd.DataFrame(rows)
    return frame.astype({name: float for name in frame if frame[name].isna().all()})
