"""What choosing without labels loses."""

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import DOMAINS, RUN
from shiftbound.pipeline.artifacts import NOT_ALIGNED
from shiftbound.rendering.table import Table, averaged


def regret(name: str, rows: pd.DataFrame, choice: str, variants: list[str]) -> Table:
    results = []
    for key, group in rows.groupby([*RUN, *variants]):
        options = group.sort_values(choice, ascending=False)  # so that a tie goes to the last
        by_source, best = (
            options.loc[options[c].idxmin()] for c in ("source_error", "target_error")
        )
        # Only an option with a proxy risk can be chosen by it. With none, this row is all NaN.
        ranked = options.dropna(subset="disagreement").sort_values("disagreement", kind="stable")
        by_proxy = ranked[[choice, "target_error"]].head(1).mean()
        results.append(
            dict(zip([*RUN, *variants], key, strict=True))
            | {"by_proxy": by_proxy[choice], "by_source": by_source[choice], "best": best[choice]}
            | {
                "best_error": best["target_error"],
                "proxy_regret": by_proxy["target_error"] - best["target_error"],
                "source_regret": by_source["target_error"] - best["target_error"],
                "proxy_minus_source": by_proxy["target_error"] - by_source["target_error"],
                "note": NOT_ALIGNED if ranked.empty else "",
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
