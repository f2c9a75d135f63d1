"""An estimate in words, and which of its groups need a look."""

import numpy as np
import pandas as pd

from shiftbound._support.wording import quoted
from shiftbound.evaluation.estimate import Estimate
from shiftbound.evaluation.gates import Gates

_WORTH_A_MENTION = 0.03
_WIDE = 0.15
"""An upper bound this far above the estimate is of little use."""


def verdict(estimate: Estimate, gates: Gates) -> list[str]:
    """Sentences, the most important first."""
    sentences = []
    if gates.are_set:
        sentences.append("FAIL." if gates.failures(estimate) else "PASS.")
    change = {1: "up from", 0: "about the same as", -1: "down from"}[_direction(estimate)]
    sentences.append(
        f"The model is probably wrong on {estimate.error:.0%} of the rows, "
        f"{change} {estimate.source_error:.0%} on the source."
    )
    is_wide = estimate.upper is not None and estimate.upper - estimate.error > _WIDE
    if estimate.interval:
        sentences.append("The labels prove {:.0%} to {:.0%}.".format(*estimate.interval))
    elif estimate.upper is not None:
        sentences.append(f"It could be as much as {estimate.upper:.0%}.")
    if flagged := [key for key, group in estimate.by_group.items() if flag(group, gates)]:
        sentences.append(f"Look at {quoted(flagged, 5)}.")
    if estimate.by_group and not estimate.interval:
        groups = estimate.by_group.values()
        mean = np.average([g.error for g in groups], weights=[g.target_rows for g in groups])
        if mean > estimate.error + _WORTH_A_MENTION:
            sentences.append(
                f"The groups average {mean:.0%}: a fault in one can hide in the whole, so trust "
                "the higher figure."
            )
    if not estimate.interval and (estimate.needs_labels or is_wide):
        sentences.append("Only labels can settle it: `shiftbound audit` chooses the rows to label.")
    return sentences


def flag(group: Estimate, gates: Gates) -> str:
    """Why a group needs a look, or nothing."""
    if any(gates.failures_of(group)):
        return "fails a limit"
    return "worse than the source" if _direction(group) > 0 else ""


def group_summary(estimate: Estimate, gates: Gates) -> pd.DataFrame:
    """The groups as a person reads them."""
    assert estimate.groups is not None
    groups, titles = estimate.groups, {"error": "estimate", "upper": "upper bound"}
    titles |= {"source_error": "source error"} if "source_error" in groups else {}
    flags = {key: flag(group, gates) for key, group in estimate.by_group.items()}
    return pd.DataFrame(
        {
            "group": groups.index.map(str),
            "rows": groups["rows"].map("{:,}".format),
            **{title: groups[name].map(percentage) for name, title in titles.items()},
            "note": [flags.get(key) or note for key, note in groups["note"].items()],
        }
    )


def percentage(share: float) -> str:
    return "n/a" if pd.isna(share) else f"{share:.1%}"


def _direction(estimate: Estimate) -> int:
    """Whether the error has changed by more than a little, and by more than sampling noise."""
    mean = (estimate.error + estimate.source_error) / 2
    noise = np.sqrt(mean * (1 - mean) * (1 / estimate.source_rows + 1 / estimate.target_rows))
    change = estimate.error - estimate.source_error
    return int(np.sign(change)) if abs(change) > max(_WORTH_A_MENTION, 2 * noise) else 0
