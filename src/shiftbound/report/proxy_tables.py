"""The tables of Chuang et al., and the regret of choosing without labels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from shiftbound.rendering.table import Table, averaged, mean_and_sd
from shiftbound.report.columns import DOMAINS, RUN, Frames
from shiftbound.report.correlations import correlate
from shiftbound.report.measurements import with_learning_check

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
THEOREM6 = ["source_error", "latent_divergence", "embedding_complexity", "joint_risk"]


def estimates(proxy: pd.DataFrame) -> pd.DataFrame:
    """One row per candidate and method, with its estimate of the target error."""
    bound = proxy["method"].str.startswith("ben_david")
    searched = proxy.assign(estimate=proxy["disagreement"] + bound * proxy["source_error"])
    scored = proxy.query("method == 'proxy_risk'").assign(
        method="confidence_score", feasible_epochs=0
    )
    rows = pd.concat(
        [searched, scored.assign(estimate=scored["confidence_score"])], ignore_index=True
    )
    return with_learning_check(rows).drop(columns=["disagreement", "confidence_score"])


def theorem6(frames: Frames) -> pd.DataFrame:
    keys = [*RUN, "division"]
    rows = frames["division_errors"][[*keys, "source_error", "target_error"]]
    for name in ("embedding_terms", "joint_risk"):
        rows = rows.merge(frames[name].drop(columns="restarts"), on=keys)
    return rows.assign(bound=rows[THEOREM6].sum(axis=1))


def tables(frames: Frames) -> Iterator[Table]:
    if "proxy" in frames:
        rows = estimates(frames["proxy"])
        yield _table1(rows)
        yield Table("proxy_risk", "Proxy risk and its baselines", "On held-out target rows.", rows)
        yield _table2(frames["error_detection"])
        yield Table("error_detection", "Error detection", "Each run.", frames["error_detection"])
    if "complexity" in frames:
        rows = with_learning_check(frames["complexity"].drop(columns="confidence_score"))
        groups = rows.groupby([*DOMAINS, "sweep", "value"], sort=False)[
            ["source_error", "target_error"]
        ]
        shown = groups.agg(mean_and_sd).reset_index()
        caption = "Held-out errors of DANN, as mean ± SD over seeds."
        yield Table("complexity", "Embedding complexity", caption, rows, shown)
    if "division" in frames:
        yield _regret("division", frames["division"], "division", ["second_level"])
    if "embedding_terms" in frames:
        rows = theorem6(frames)
        shown = averaged(rows, [*DOMAINS, "division"], [*THEOREM6, "bound", "target_error"])
        caption = (
            "Estimated on held-out rows. Trained critics reach the two suprema from below, so the "
            "sum is an estimate of the bound, not a guarantee."
        )
        yield Table("chuang_theorem6", "Chuang et al., Theorem 6 by division", caption, rows, shown)
    if "early_stopping" in frames:
        rows = frames["early_stopping"]
        yield _regret("early_stopping", rows, "epoch", [])
        yield Table("early_stopping", "Early stopping", "Proxy risk at each checkpoint.", rows)
    if "toy" in frames:
        columns = [
            "encoder",
            "seed",
            "objective",
            "target_error",
            "mean_target_error",
            "worst_target_error",
        ]
        rows = frames["toy"][columns].drop_duplicates()
        caption = "The start with the least objective, then the mean and worst of all starts."
        yield Table("chuang_toy", "Chuang et al.'s toy problem", caption, rows, rows)


def _table1(rows: pd.DataFrame) -> Table:
    keys, results = ["dataset", "family", "candidate", "method"], []
    for key, group in rows.groupby(keys):
        estimate, truth = group["estimate"].to_numpy(), group["target_error"].to_numpy()
        found = correlate(estimate, truth, group.groupby(DOMAINS).ngroup().to_numpy())
        kept = {name: value for name, value in found.items() if not name.startswith("spearman")}
        results.append(
            dict(zip(keys, key, strict=True), error=np.abs(estimate - truth).mean()) | kept
        )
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
        "note",
    ]
    caption = "The mean absolute error of each estimate of the target error, and their correlation."
    return Table("chuang_table1", "Chuang et al., Table 1", caption, table, table[columns])


def _table2(rows: pd.DataFrame) -> Table:
    table = averaged(rows, [*DOMAINS, "candidate"], ["f1_wrong", "f1_right"]).merge(
        TABLE2, how="left"
    )
    table["note"] = np.where(table["published"].isna(), "none published", "")
    caption = (
        "F1 of flagging the rows where the check model disagrees. The paper does not say which "
        "class is positive, so both the wrong rows and the right rows are tried as that."
    )
    return Table("chuang_table2", "Chuang et al., Table 2: error detection", caption, table, table)


def _regret(name: str, rows: pd.DataFrame, choice: str, variants: list[str]) -> Table:
    results = []
    for key, group in rows.groupby([*RUN, *variants]):
        options = group.sort_values(choice, ascending=False)  # so that a tie goes to the last
        by_proxy, by_source, best = (
            options.loc[options[c].idxmin()]
            for c in ("disagreement", "source_error", "target_error")
        )
        results.append(
            dict(zip([*RUN, *variants], key, strict=True))
            | {"by_proxy": by_proxy[choice], "by_source": by_source[choice], "best": best[choice]}
            | {
                "best_error": best["target_error"],
                "proxy_regret": by_proxy["target_error"] - best["target_error"],
                "source_regret": by_source["target_error"] - best["target_error"],
                "proxy_minus_source": by_proxy["target_error"] - by_source["target_error"],
            }
        )
    table = pd.DataFrame(results)
    shown = averaged(
        table,
        [*DOMAINS, *variants],
        ["best_error", "proxy_regret", "source_regret", "proxy_minus_source"],
    )
    caption = (
        f"The true target error lost by choosing the {choice} by proxy risk, or by source error, "
        "against the best choice. A negative last column favours proxy risk."
    )
    return Table(f"{name}_regret", f"Choosing the {choice} without labels", caption, table, shown)
