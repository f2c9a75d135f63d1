"""Tables 1 and 2 of Chuang et al., and the rows behind them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from shiftbound.pipeline.analyses.common.columns import DOMAINS, with_learning_check
from shiftbound.pipeline.analyses.common.correlations import correlate
from shiftbound.pipeline.analyses.proxy_risk.rows import DetectionRow, ProxyRow
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import Table, averaged

TABLE1 = pd.DataFrame(
    [
        ("digits", "supervised", "proxy_risk", 0.073, 0.880),
        ("digits", "supervised", "ben_david", 0.450, 0.585),
        ("digits", "supervised", "confidence_score", 0.406, 0.103),
        ("office31", "supervised", "proxy_risk", 0.034, 0.995),
        ("office31", "supervised", "ben_david", 0.281, 0.945),
        ("office31", "supervised", "confidence_score", 0.106, 0.551),
        ("digits", "dann", "proxy_risk", 0.043, 0.957),
        ("digits", "dann", "ben_david_invariant", 0.124, 0.693),
        ("digits", "dann", "confidence_score", 0.242, 0.273),
        ("office31", "dann", "proxy_risk", 0.021, 0.986),
        ("office31", "dann", "ben_david_invariant", 0.114, 0.932),
        ("office31", "dann", "confidence_score", 0.088, 0.459),
    ],
    columns=["family", "candidate", "method", "published_error", "published_pearson"],
)


TABLE2 = pd.DataFrame(
    [
        (source, target, candidate, f1)
        for source, target, *values in [
            ("mnist", "mnist_m", 0.985, 0.980),
            ("svhn", "mnist", 0.908, 0.885),
            ("amazon", "dslr", 0.925, 0.908),
            ("amazon", "webcam", 0.938, 0.928),
        ]
        for candidate, f1 in zip(("supervised", "dann"), values, strict=True)
    ],
    columns=["source", "target", "candidate", "published"],
)


def estimates(proxy: pd.DataFrame) -> pd.DataFrame:
    """One row per candidate and method, with its estimate of the target error."""
    bound = proxy["method"].str.startswith("ben_david")
    searched = proxy.assign(estimate=proxy["disagreement"] + bound * proxy["source_error"])
    scored = proxy.query("method == 'proxy_risk'").assign(
        method="confidence_score", feasible_epochs=0, note=""
    )
    rows = pd.concat(
        [searched, scored.assign(estimate=scored["confidence_score"])], ignore_index=True
    )
    return with_learning_check(rows).drop(columns=["disagreement", "confidence_score"])


def proxy_risk(frames: Frames) -> Table:
    rows = estimates(frames[ProxyRow])
    return Table("proxy_risk", "Proxy risk and its baselines", "On held-out target rows.", rows)


def error_detection(frames: Frames) -> Table:
    return Table("error_detection", "Error detection", "Each run.", frames[DetectionRow])


def findings(table: pd.DataFrame) -> Iterator[str]:
    for row in table.query("method == 'proxy_risk'").itertuples():
        where = f"on {row.dataset} ({row.candidate})"
        if row.rows:
            yield f"Proxy risk is off by {row.error:.3f} {where}."
        if row.not_aligned:
            yield f"Proxy risk has no value for {row.not_aligned} runs {where}: {NOT_ALIGNED}."


def table1(frames: Frames) -> Table:
    rows = estimates(frames[ProxyRow])
    keys, results = ["dataset", "family", "candidate", "method"], []
    for key, group in rows.groupby(keys):
        answered = group.dropna(subset="estimate")
        counted = {"not_aligned": len(group) - len(answered)}
        results.append(dict(zip(keys, key, strict=True)) | _accuracy(answered) | counted)
    table = pd.DataFrame(results).merge(TABLE1, how="left")
    table["note"] = table["note"].mask(
        table["published_error"].isna(), (table["note"] + "; none published").str.lstrip("; ")
    )
    columns = [
        "dataset",
        "candidate",
        "method",
        "error",
        "published_error",
        "pearson",
        "published_pearson",
        "rows",
        "not_aligned",
        "note",
    ]
    caption = (
        "The mean absolute error of each estimate of the target error, and their correlation. "
        "Runs in which no check model aligned the domains have no estimate, and are only counted."
    )
    return Table("chuang_table1", "Chuang et al., Table 1", caption, table, table[columns])


def _accuracy(rows: pd.DataFrame) -> dict[str, Any]:
    if rows.empty:
        return {"error": np.nan, "pearson": np.nan, "rows": 0, "pairs": 0, "note": NOT_ALIGNED}
    estimate, truth = rows["estimate"].to_numpy(), rows["target_error"].to_numpy()
    found = correlate(estimate, truth, rows.groupby(DOMAINS).ngroup().to_numpy())
    kept = {name: value for name, value in found.items() if not name.startswith("spearman")}
    return {"error": np.abs(estimate - truth).mean()} | kept


def table2(frames: Frames) -> Table:
    rows = frames[DetectionRow]
    table = averaged(rows, [*DOMAINS, "candidate"], ["f1_wrong", "f1_right"]).merge(
        TABLE2, how="left"
    )
    table["note"] = np.select(
        [table["f1_right"].isna(), table["published"].isna()], [NOT_ALIGNED, "none published"], ""
    )
    caption = (
        "F1 of flagging the rows where the check model disagrees. The paper does not say which "
        "class is positive, so both the wrong rows and the right rows are tried as that."
    )
    return Table("chuang_table2", "Chuang et al., Table 2: error detection", caption, table, table)
