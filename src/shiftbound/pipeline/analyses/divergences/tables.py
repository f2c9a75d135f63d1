"""How well each label-free statistic ranks the gap between source and target error."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import PAIR, RUN, without_unscaled_twins
from shiftbound.pipeline.analyses.common.correlations import correlate
from shiftbound.pipeline.analyses.comparisons.rows import GermainRow
from shiftbound.pipeline.planning.families import UNSCALED
from shiftbound.pipeline.planning.rows import DivergenceRow, ModelRow
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import NOT_AVAILABLE, Table

_FAMILIES = ("all", "digits", "discourse", "pacs+office_home", "amazon")
PUBLISHED = {
    "independent": dict(zip(_FAMILIES, (0.54, 0.15, 0.70, 0.41, -0.05), strict=True)),
    "dependent": dict(zip(_FAMILIES, (0.58, 0.23, 0.78, 0.14, 0.41), strict=True)),
    "black_box": {"all": 0.29},
    "germain": {"all": 0.27},
}
STATISTIC = ["kind", "critics", "evaluation"]
_METHOD = (
    "Correlation with the absolute gap between source and target error, over all rows (pair, "
    "model, seeds). Brackets hold 95% bootstrap intervals over pairs: what other pairs might "
    "give. The table of claims holds the pairs fixed."
)


def with_error_gaps(frames: Frames) -> pd.DataFrame:
    """Every divergence and baseline statistic, beside the errors of the source model."""
    statistics = frames[DivergenceRow]
    if GermainRow in frames:
        germain = frames[GermainRow].assign(kind="germain", critics="none", evaluation="in_sample")
        statistics = pd.concat([statistics, germain[statistics.columns]])
    trained = frames[ModelRow].query("state == 'trained'")
    errors = trained[[*RUN, "source_error", "target_error", "error_gap", "note"]]
    return statistics.merge(errors, on=RUN, validate="many_to_one")


def divergences(frames: Frames) -> Table:
    rows = with_error_gaps(frames)
    return Table("divergences", "Divergences", "Each divergence beside the error gap.", rows)


def table1(frames: Frames) -> Table:
    rows = with_error_gaps(frames).query(
        "critics in ('paper', 'none') and evaluation == 'in_sample'"
    )
    table = _with_published(correlations(rows).drop(columns=STATISTIC[1:]))
    shown = _readable(table, ["kind", "family", "published"])
    caption = f"{_METHOD} The critics are the paper's."
    return Table("table1", "Sicilia et al., Table 1", caption, table, shown)


def rankings(frames: Frames) -> Table:
    table = correlations(with_error_gaps(frames))
    shown = _readable(table, [*STATISTIC, "family"])
    caption = f"{_METHOD} Held-out critics are scored on rows that they did not train on."
    return Table("rankings", "Every divergence against the error gap", caption, table, shown)


def findings(table: pd.DataFrame) -> Iterator[str]:
    ranked = table.query("family == 'all' and evaluation == 'in_sample' and critics != 'none'")
    ranked = ranked.dropna(subset="spearman")
    if parts := [f"{r.spearman:.2f} {r.kind} ({r.critics})" for r in ranked.itertuples()]:
        yield f"Spearman correlation of divergence with the error gap: {', '.join(parts)}."


def correlations(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.dropna(subset="error_gap")
    both = pd.concat([without_unscaled_twins(rows).assign(family="all"), rows])
    return pd.DataFrame(
        dict(zip([*STATISTIC, "family"], key, strict=True))
        | correlate(
            group["divergence"].to_numpy(),
            group["error_gap"].to_numpy(),
            group.groupby(PAIR).ngroup().to_numpy(),
        )
        for key, group in both.groupby([*STATISTIC, "family"])
    )


def _with_published(table: pd.DataFrame) -> pd.DataFrame:
    published = pd.Series(
        [
            PUBLISHED.get(row.kind, {}).get(row.family.removesuffix(UNSCALED))
            for row in table.itertuples()
        ],
        table.index,
        float,
    )
    note = table["note"].mask(
        published.isna(), (table["note"] + "; none published").str.lstrip("; ")
    )
    return table.drop(columns="note").assign(published=published, note=note)


def _readable(table: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    def with_interval(name: str) -> list[str]:
        cells = table[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
        return [
            NOT_AVAILABLE if pd.isna(c[0]) else "{:.2f} [{:.2f}, {:.2f}]".format(*c) for c in cells
        ]

    intervals = {name: with_interval(name) for name in ("spearman", "pearson")}
    return table.assign(**intervals)[[*labels, *intervals, "rows", "pairs", "note"]]
