"""Every adapted posterior and control, with its true errors, bound and label-free criteria."""

import pandas as pd

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.common.columns import DOMAINS, RUN, short_trainings
from shiftbound.pipeline.analyses.dann.rows import (
    LABEL_FREE_TERMS,
    SETTING,
    SOURCE_ERROR,
    AfterDannRow,
    ControlBoundRow,
    CriterionRow,
)
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table, averaged

KINDS = [BoundRow, ControlBoundRow, AfterDannRow, CriterionRow]
_BOUNDS = ["target_risk", "bound", "certificate", "direct_certificate"]


def criteria_in(frames: Frames) -> list[str]:
    estimators = set(frames[CriterionRow]["criterion"]) - {SOURCE_ERROR, LABEL_FREE_TERMS}
    return [SOURCE_ERROR, LABEL_FREE_TERMS, *sorted(estimators)]


def theorem_6(frames: Frames) -> pd.DataFrame:
    """One row for each posterior of the study: controls first, and the others in their order."""
    bounds = pd.concat([frames[kind] for kind in (ControlBoundRow, BoundRow) if kind in frames])
    return bounds.query("theorem == 'thm6'").reset_index(drop=True)


def adapted_rows(frames: Frames) -> pd.DataFrame:
    """One row for each posterior, with a column for each criterion and for any upper bound."""
    keys, criteria = [*RUN, *SETTING], criteria_in(frames)
    found = frames[CriterionRow].set_index([*keys, "criterion"])
    uppers = found.reindex(columns=["upper"])["upper"].unstack().dropna(axis=1, how="all")
    label_free = found["estimate"].unstack()[criteria].join(uppers.add_suffix("_upper"))
    rows = (
        frames[AfterDannRow][[*keys, "target_error"]]
        .merge(theorem_6(frames)[[*keys, *_BOUNDS, "note"]], on=keys)
        .merge(label_free.reset_index(), on=keys)
    )
    reasons = rows.pop("note").where(rows[_BOUNDS].isna().any(axis=1), "")
    for column in label_free:
        lacking = f"no {column}: it was not run here, or gave no number"
        reasons = reasons.mask(rows[column].isna(), reasons + "; " + lacking)
    return rows.assign(note=reasons.str.removeprefix("; "))


def table(frames: Frames) -> Table:
    rows = adapted_rows(frames)
    numbers = [name for name in rows if name not in (*RUN, *SETTING, "note")]
    named = rows.assign(training=short_trainings(rows))
    shown = averaged(named, [*DOMAINS, "model", "training"], numbers)
    caption = (
        "Means over seeds. The target error is the mean network's, and the target risk the Gibbs "
        "predictor's; the bound and the certificates are Theorem 6's. The columns from the "
        "held-out source error on use no target labels, and are not guarantees."
    )
    return Table("adapted", "Adapted models, their bounds and estimates", caption, rows, shown)
