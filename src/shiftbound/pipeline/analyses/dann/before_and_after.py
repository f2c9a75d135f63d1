"""Each posterior's error and divergence, beside those of the source model that it started from."""

import pandas as pd

from shiftbound.pipeline.analyses.bounds.rows import BoundRow
from shiftbound.pipeline.analyses.common.columns import (
    DOMAINS,
    RUN,
    short_trainings,
    with_learning_check,
)
from shiftbound.pipeline.analyses.dann.rows import (
    SETTING,
    AfterDannRow,
    BeforeDannRow,
    DivergenceBeforeDannRow,
)
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table, averaged


def table(frames: Frames) -> Table:
    rows = before_and_after(frames)
    terms = ["target_error_before", "target_error", "divergence_before", "divergence", "kl"]
    named = rows.assign(training=short_trainings(rows))
    shown = averaged(named, [*DOMAINS, "model", "training"], [*terms, "restarts"])
    caption = "The mean network's error and dependent divergence, before and after adaptation."
    return Table("dann", "Adaptation with Gibbs predictors", caption, rows, shown)


def before_and_after(frames: Frames) -> pd.DataFrame:
    before = frames[BeforeDannRow][[*RUN, "source_error", "target_error"]].merge(
        frames[DivergenceBeforeDannRow][[*RUN, "divergence"]], on=RUN
    )
    sweep = [*RUN, *SETTING]
    terms = frames[BoundRow].query("method != 'source_only' and theorem == 'thm6'")
    # As before DANN, the critics' own gap, which target labels have not raised.
    terms = terms.assign(divergence=terms["critic_divergence"])
    after = frames[AfterDannRow].merge(terms[[*sweep, "divergence", "kl"]], on=sweep)
    return with_learning_check(after).merge(before, on=RUN, suffixes=("", "_before"))
