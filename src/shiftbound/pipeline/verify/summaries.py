"""What one table must say, given the rows of another.

These are written apart from the code that makes the tables, so that they check it too.
"""

from collections.abc import Callable

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import DOMAINS, RUN, without_unscaled_twins
from shiftbound.pipeline.analyses.common.correlations import TIE_DECIMALS
from shiftbound.pipeline.analyses.dann.rows import SETTING

OR_ELSE = "_or_else"
"""The suffix of a second value that a column may have."""
Summary = Callable[[pd.DataFrame], pd.DataFrame]
"""Gives rows of the other table: some of its labels, and some of its numbers."""


def _copy(where: str, *columns: str, **renamed: str) -> Summary:
    """Of the rows that meet `where`. `renamed` maps a column there to its name here."""

    def summary(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.query(where) if where else rows
        rows = rows.assign(**{new: rows[old] for new, old in renamed.items()})
        return rows[[*RUN, *filter(rows.__contains__, columns), *renamed]]

    return summary


def _labelled(summary: Summary, **labels: str) -> Summary:
    return lambda rows: summary(rows).assign(**labels)


def _correlations(rows: pd.DataFrame, by: list[str], first: str, second: str) -> pd.DataFrame:
    def within_groups(rows: pd.DataFrame, method: str) -> pd.Series:
        return rows.groupby(by)[[first, second]].corr(method).xs(first, level=-1)[second]

    rounded = rows.round({first: TIE_DECIMALS, second: TIE_DECIMALS})
    return pd.DataFrame(
        {
            "pearson": within_groups(rows, "pearson"),
            "spearman": within_groups(rounded, "spearman"),
            "spearman" + OR_ELSE: within_groups(rows, "spearman"),  # as format 1 ranks
        }
    )


def _rankings(rows: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([without_unscaled_twins(rows).assign(family="all"), rows])
    by = ["kind", "critics", "evaluation", "family"]
    return _correlations(both, by, "divergence", "error_gap").reset_index()


def _table1(rows: pd.DataFrame) -> pd.DataFrame:
    return _rankings(rows).query("critics in ('paper', 'none') and evaluation == 'in_sample'")


def _leaderboard(rows: pd.DataFrame) -> pd.DataFrame:
    scored = rows.dropna(subset="target_error").assign(
        error=rows.eval("abs(estimate - target_error)"),
        distance=rows.eval("abs(upper - target_error)"),
        coverage=rows.eval("upper >= target_error").astype(float).where(rows["upper"].notna()),
    )
    groups = pd.concat([scored.assign(family="all"), scored]).groupby(["family", "method"])
    means = groups[["error", "distance", "coverage", "auroc"]].mean()
    return means.assign(not_aligned=groups.size() - groups["estimate"].count()).reset_index()


def _chuang_table1(rows: pd.DataFrame) -> pd.DataFrame:
    by = ["dataset", "candidate", "method"]
    miss = rows.assign(miss=rows.eval("abs(estimate - target_error)")).groupby(by)["miss"]
    found = _correlations(rows, by, "estimate", "target_error")
    return found.assign(error=miss.mean(), not_aligned=miss.size() - miss.count()).reset_index()


def _chuang_table2(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby([*DOMAINS, "candidate"])[["f1_wrong", "f1_right"]].mean().reset_index()


def _label_free_terms(bounds: pd.DataFrame) -> pd.DataFrame:
    summed = bounds.eval("label_free_terms = source_risk + critic_divergence + complexity")
    return _copy(_ADAPTED, *SETTING, "label_free_terms")(summed)


def _of_choices(table: str, origin: str, where: str, option: str) -> list[tuple[str, str, Summary]]:
    """A run's best error, and what each choice must give for each option that it could name."""

    def options(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.query(where)
        least = rows.groupby(RUN)["target_error"].transform("min")
        return rows.assign(least=least, regret=rows["target_error"] - least)

    def summary(**renamed: str) -> Summary:
        return lambda rows: _copy("", **renamed)(options(rows)).drop_duplicates()

    return [
        (table, origin, summary(best_error="least")),
        (table, origin, summary(best=option, best_error="target_error")),
        (table, origin, summary(by_proxy=option, proxy_regret="regret")),
        (table, origin, summary(by_source=option, source_regret="regret")),
    ]


_TRAINED = "state == 'trained'"
_UNADAPTED, _ADAPTED = (
    f"theorem == 'thm6' and method {sign} 'source_only'" for sign in ("==", "!=")
)
_EQ16 = "theorem == 'thm2' and divergence_kind == 'dependent'"
_RISKS = ("target_risk", "bound", "certificate", "direct_certificate")
SUMMARIES: list[tuple[str, str, Summary]] = [
    ("rankings", "divergences", _rankings),
    ("table1", "divergences", _table1),
    ("leaderboard", "estimates", _leaderboard),
    ("chuang_table1", "proxy_risk", _chuang_table1),
    ("chuang_table2", "error_detection", _chuang_table2),
    *_of_choices("division_regret", "complexity", "sweep == 'division'", "value"),
    *_of_choices("early_stopping_regret", "early_stopping", "epoch > 0", "epoch"),
    ("divergences", "models", _copy(_TRAINED, "source_error", "target_error")),
    ("theorem1", "models", _copy(_TRAINED, "source_error", "target_error")),
    ("germain", "bounds", _copy(_UNADAPTED, "source_risk", "target_risk")),
    ("divergences", "germain", _labelled(_copy("", "divergence"), kind="germain")),
    (
        "adaptability",
        "bounds",
        _labelled(_copy(_UNADAPTED, "adaptability"), kind="sample_dependent"),
    ),
    ("shortcut", "bounds", _copy(_UNADAPTED, "flatness", bound_thm6="bound")),
    ("shortcut", "bounds", _copy(_EQ16, bound_eq16="bound", divergence_eq16="divergence")),
    ("dann", "bounds", _copy(_ADAPTED, *SETTING, "kl")),
    ("dann", "bounds", _copy(_ADAPTED, *SETTING, divergence="critic_divergence")),
    ("adapted", "bounds", _copy(_ADAPTED, *SETTING, *_RISKS)),
    ("adapted", "bounds", _label_free_terms),
    ("adapted", "dann", _copy("", *SETTING, "target_error")),
]
"""A table, the table that it follows from, and how."""
