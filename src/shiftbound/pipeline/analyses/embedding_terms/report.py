"""The terms by division, as a table and a figure."""

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import DOMAINS, RUN
from shiftbound.pipeline.analyses.common.curves import BANDS, curves, lines_of
from shiftbound.pipeline.analyses.embedding_terms.rows import (
    DivisionErrorsRow,
    JointRiskRow,
    LatentTermsRow,
)
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.figure import Figure
from shiftbound.rendering.table import Table, averaged

THEOREM6 = ["source_error", "latent_divergence", "embedding_complexity", "joint_risk"]


def report(outputs: Outputs) -> None:
    if LatentTermsRow in outputs.rows:
        kinds = [DivisionErrorsRow, LatentTermsRow, JointRiskRow]
        outputs.table("chuang_theorem6", kinds, table)
        outputs.figure("chuang_theorem6", kinds, figure)


def table(frames: Frames) -> Table:
    rows = _terms(frames)
    shown = averaged(rows, [*DOMAINS, "division"], [*THEOREM6, "bound", "target_error"])
    caption = (
        "Estimated on held-out rows. Each supremum is the largest gap that trained critics or the "
        "joint risk's networks attained. The sum is never below the target error on those rows, "
        "but is no guarantee for other rows."
    )
    return Table("chuang_theorem6", "Chuang et al., Theorem 6 by division", caption, rows, shown)


def figure(frames: Frames) -> Figure:
    rows = _terms(frames)
    labels = {column: column.replace("_", " ") for column in ["target_error", *THEOREM6]}
    return curves(lines_of(rows, labels), "division", "layers in the encoder").finish(
        "chuang_theorem6",
        "Chuang et al., Theorem 6 and Proposition 7: the terms by division",
        "Proposition 7 says that, with a deeper encoder, embedding complexity cannot fall and the "
        "latent divergence of one network cannot rise. Here each division is its own network, and "
        "both terms are estimated from below. The paper has no such figure." + BANDS,
    )


def _terms(frames: Frames) -> pd.DataFrame:
    keys = [*RUN, "division"]
    rows = frames[DivisionErrorsRow][[*keys, "source_error", "target_error"]]
    for kind in (LatentTermsRow, JointRiskRow):
        rows = rows.merge(frames[kind].drop(columns="restarts"), on=keys)
    # With these gaps the triangle inequality holds on the held-out rows.
    rows["latent_divergence"] = rows["latent_divergence"].clip(lower=rows.pop("latent_gap"))
    rows["embedding_complexity"] = rows["embedding_complexity"].clip(rows.pop("embedding_gap"))
    return rows.assign(bound=rows[THEOREM6].sum(axis=1))
