"""How well each label-free statistic ranks the gap between source and target error."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.rendering.table import NOT_AVAILABLE, Table
from shiftbound.report.columns import PAIR, RUN, Frames
from shiftbound.report.correlations import correlate

_FAMILIES = ("all", "digits", "discourse", "pacs+office_home", "amazon")
PUBLISHED = {
    "independent": dict(zip(_FAMILIES, (0.54, 0.15, 0.70, 0.41, -0.05), strict=True)),
    "dependent": dict(zip(_FAMILIES, (0.58, 0.23, 0.78, 0.14, 0.41), strict=True)),
    "black_box": {"all": 0.29},
    "germain": {"all": 0.27},
}
STATISTIC = ["kind", "critics", "evaluation"]


def with_error_gaps(frames: Frames) -> pd.DataFrame:
    """Every divergence and rival statistic, beside the errors of the source model."""
    statistics = frames["divergences"]
    if "germain" in frames:
        germain = frames["germain"].assign(kind="germain", critics="none", evaluation="in_sample")
        statistics = pd.concat([statistics, germain[statistics.columns]])
    trained = frames["models"].query("state == 'trained'")
    errors = trained[[*RUN, "source_error", "target_error", "error_gap", "note"]]
    return statistics.merge(errors, on=RUN, validate="many_to_one")


def tables(frames: Frames) -> Iterator[Table]:
    if "divergences" not in frames:
        return
    rows = with_error_gaps(frames)
    yield Table("divergences", "Divergences", "Each divergence beside the error gap.", rows)
    if rows["error_gap"].isna().all():
        return
    rankings = _correlations(rows.dropna(subset="error_gap"))
    method = (
        "Correlation with the absolute gap between source and target error, over all rows (pair, "
        "model, seeds). Brackets hold 95% bootstrap intervals over pairs."
    )
    papers = rankings.query("critics in ('paper', 'none') and evaluation == 'in_sample'")
    if len(papers):
        table1 = _with_published(papers.drop(columns=STATISTIC[1:]))
        shown = _readable(table1, ["kind", "family", "published"])
        yield Table(
            "table1",
            "Sicilia et al., Table 1",
            f"{method} The critics are the paper's.",
            table1,
            shown,
        )
    yield Table(
        "rankings",
        "Every divergence against the error gap",
        f"{method} Held-out critics are scored on rows that they did not train on.",
        rankings,
        _readable(rankings, [*STATISTIC, "family"]),
    )


def _correlations(rows: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([rows.assign(family="all"), rows])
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
        [PUBLISHED.get(row.kind, {}).get(row.family) for row in table.itertuples()],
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
