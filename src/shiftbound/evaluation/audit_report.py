"""The page that `shiftbound audit` writes."""

from collections.abc import Sequence

import pandas as pd

from shiftbound.evaluation.audit.audit import Audit
from shiftbound.evaluation.audit.verdict import Verdict
from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.report import template
from shiftbound.rendering.figure import Canvas, style


def page(
    name: str, audit: Audit, verdict: Verdict | None, estimate: Estimate, notes: Sequence[str]
) -> str:
    with style():
        canvas = Canvas(1, width=7, height=3)
        audit.plot(canvas.axes[0])
        figure = canvas.finish("interval", "The interval as labels arrive", "")
    return template("audit.html").render(
        name=name,
        audit=audit,
        verdict=verdict,
        estimate=estimate,
        figure=figure,
        metrics=pd.DataFrame(audit.summary(), columns=["metric", "estimate", "proved interval"]),
        notes=notes,
    )
