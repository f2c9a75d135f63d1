"""The few lines that open the report and end a run."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.rendering.page import Summary
from shiftbound.report.claims.ledger import VERDICTS
from shiftbound.report.columns import Frames


def summarise(tables: Frames) -> Summary:
    """`tables` are the tidy tables, by name."""
    return Summary(list(_findings(tables)), list(_warnings(tables)))


def _findings(tables: Frames) -> Iterator[str]:
    if "claims" in tables:
        counts = tables["claims"]["verdict"].value_counts()
        found = ", ".join(f"{counts[name]} {name}" for name in VERDICTS if name in counts)
        yield f"Claims of the two papers: {found}.".replace(" differs", " differ")
    if "estimates" in tables:
        unknown = tables["estimates"].query("target_error.isna() and method == 'auto'")
        means = unknown.groupby(["dataset", "source", "target", "model"])[
            ["estimate", "upper"]
        ].mean()
        for (dataset, source, target, model), (error, upper) in means.head(10).iterrows():
            yield f"{dataset}, {source} to {target}, {model}: error {error:.3f}, up to {upper:.3f}."
    if "leaderboard" in tables:
        board = tables["leaderboard"].query("family == 'all'")
        errors = ", ".join(f"{row.method} {row.error:.3f}" for row in board.itertuples())
        yield f"Mean absolute error of the label-free estimates: {errors}."
    if "bounds" in tables and len(bounds := tables["bounds"].dropna(subset="certificate")):
        best = bounds.loc[bounds["certificate"].idxmin()]
        yield (
            f"{len(bounds)} bounds: {(bounds['bound'] < 1).sum()} are below 1 as printed, and "
            f"{(bounds['certificate'].round(3) < 1).sum()} as certificates."
        )
        yield (
            f"Tightest certificate: {best['certificate']:.3f} against a true risk of "
            f"{best['target_risk']:.3f} ({best['dataset']}, {best['source']} to {best['target']}, "
            f"{best['model']})."
        )
    if "rankings" in tables:
        ranked = tables["rankings"].query("family == 'all' and evaluation == 'in_sample'")
        ranked = ranked.query("critics != 'none'").dropna(subset="spearman")
        if parts := [f"{r.spearman:.2f} {r.kind} ({r.critics})" for r in ranked.itertuples()]:
            yield f"Spearman correlation of divergence with the error gap: {', '.join(parts)}."
    if "chuang_table1" in tables:
        for row in tables["chuang_table1"].query("method == 'proxy_risk'").itertuples():
            yield f"Proxy risk is off by {row.error:.3f} on {row.dataset} ({row.candidate})."


def _warnings(tables: Frames) -> Iterator[str]:
    trained = [tables["models"].query("state == 'trained'")] if "models" in tables else []
    trained += [table for name, table in tables.items() if name != "models" and "learned" in table]
    for (dataset, model), rows in (
        pd.concat(trained).groupby(["dataset", "model"]) if trained else ()
    ):
        if len(failed := rows[~rows["learned"]]):
            first, *others = failed["source"].unique()
            sources = first + (f" and {len(others)} more" if others else "")
            yield (
                f"{model} did not learn {sources} in {dataset}: "
                f"its source error reaches {failed['source_error'].max():.2f}. Try "
                "scale: true, more epochs or another learning_rate."
            )
    if names := [
        name for name, table in tables.items() if table.get("restarts", pd.Series()).any()
    ]:
        yield f"Some fits diverged and restarted: see the restarts column of {', '.join(names)}."
    if "skipped" in tables:
        yield f"Skipped {len(tables['skipped'])} pairs or analyses: skipped.csv says why."
