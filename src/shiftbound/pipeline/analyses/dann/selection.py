"""The setting that each label-free criterion picks from a sweep, and what that choice loses."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from shiftbound.pipeline.analyses.common.columns import RUN, method_names, short_trainings
from shiftbound.pipeline.analyses.dann.adapted import adapted_rows, criteria_in
from shiftbound.pipeline.analyses.dann.over_seeds import (
    as_text,
    over_seeds,
    with_pairs,
    without_constants,
)
from shiftbound.pipeline.artifacts import NO_LABELS
from shiftbound.pipeline.tasks.collecting import Frames
from shiftbound.rendering.table import NOT_AVAILABLE, Table
from shiftbound.settings.objectives import CONTROL

EVERYTHING, AT_RANDOM = "all methods", "at_random"
_GROUP = ["dataset", "model", "pair", "sweep"]


def table(frames: Frames) -> Table:
    rows = choices(adapted_rows(frames), criteria_in(frames))
    named = with_pairs(rows).assign(criterion=rows["criterion"].str.replace("_", " "))
    keys = [*_GROUP, "criterion"]
    regret = over_seeds(named, keys, "regret")
    shown = pd.DataFrame(
        {
            "usual pick": named.groupby(keys, sort=False)["picked"].agg(_usual),
            "target error": as_text(over_seeds(named, keys, "target_error")),
            "regret": as_text(regret),
        }
    )
    means = regret["mean"].round(3)
    lowest = (means == means.groupby(_GROUP).transform("min")).to_numpy().nonzero()[0]
    shown, where = without_constants(shown.reset_index(), _GROUP[:3])
    caption = (
        "In each run a criterion picks the setting with its lowest value, without target labels. "
        "Regret is the target error of that setting's mean network, less that of the run's best "
        "setting: the mean over seeds, ± half of its 95% interval if there are several. Tied "
        "settings count equally. The label-free terms are Theorem 6's source risk, divergence and "
        f"complexity. The sweep '{EVERYTHING}' includes the control.{where}"
    )
    bold = [(int(row), shown.shape[1] - 1) for row in lowest]
    return Table("selection", "Choosing without labels", caption, rows, shown, bold)


def choices(rows: pd.DataFrame, criteria: list[str]) -> pd.DataFrame:
    """A row for each run, sweep and criterion. A method with one setting is no sweep."""
    rows = rows.assign(setting=short_trainings(rows), sweep=method_names(rows), **{AT_RANDOM: 0.0})
    sweeps = pd.concat([rows[rows["method"] != CONTROL], rows.assign(sweep=EVERYTHING)])
    keys = [*RUN, "sweep"]
    return pd.DataFrame(
        dict(zip(keys, key, strict=True)) | _choice(settings.set_index("setting"), criterion)
        for key, settings in sweeps.groupby(keys, sort=False)
        if len(settings) > 1
        for criterion in [*criteria, AT_RANDOM]
    )


def pick(values: pd.Series) -> list[str]:
    """The settings with the lowest value. It sees one criterion's values, and nothing else."""
    return [*values.index[values == values.min()]]


def _choice(settings: pd.DataFrame, criterion: str) -> dict[str, Any]:
    picked, errors = pick(settings[criterion]), settings["target_error"]
    notes = [NO_LABELS] if errors.isna().all() else []
    if lacking := settings[criterion].isna().sum():
        notes.append(f"{lacking} of {len(settings)} settings have no value of this criterion")
    return {
        "criterion": criterion,
        "picked": "any" if len(picked) == len(settings) else " or ".join(picked) or None,
        "target_error": errors[picked].mean(),
        "best": " or ".join(pick(errors)) or None,
        "best_error": errors.min(),
        "regret": (errors[picked] - errors.min()).mean(),
        "note": "; ".join(notes),
    }


def _usual(picks: pd.Series) -> str:
    counts = picks.value_counts()
    if counts.empty:
        return NOT_AVAILABLE
    always = counts.iloc[0] == len(picks)
    return str(counts.index[0]) + ("" if always else f" ({counts.iloc[0]} of {len(picks)})")


def findings(table: pd.DataFrame) -> Iterator[str]:
    rows = with_pairs(table[table["sweep"] == EVERYTHING])
    rows["criterion"] = rows["criterion"].str.replace("_", " ")
    for (dataset, model), found in rows.dropna(subset="best_error").groupby(_GROUP[:2]):
        regrets = found.groupby("criterion")["regret"].agg(["mean", "count", "size"])
        listed = ", ".join(
            f"{name} {mean:.3f}" + (f" (in {count:.0f} of {size:.0f} runs)" if count < size else "")
            for name, (mean, count, size) in regrets.dropna().sort_values("mean").iterrows()
        )
        yield f"{dataset}, {model}: regret of choosing among all methods without labels: {listed}."
    unlabelled = rows[rows["best_error"].isna() & (rows["criterion"] != "at random")]
    for (dataset, model, pair), found in [*unlabelled.groupby(_GROUP[:3])][:10]:
        picks = found.groupby("criterion", sort=False)["picked"].agg(_usual)
        listed = "; ".join(f"{criterion} picks {picked}" for criterion, picked in picks.items())
        yield f"{dataset}, {pair}, {model}: {listed}."
