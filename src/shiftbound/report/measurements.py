"""Tables of the data, the source models and the comparisons."""

from collections.abc import Iterator

import pandas as pd

from shiftbound.rendering.table import Table, averaged
from shiftbound.report.columns import DOMAINS, RUN, Frames


def tables(frames: Frames) -> Iterator[Table]:
    if "models" in frames:
        models = with_learning_check(frames["models"])
        errors = ["majority_error", "source_error", "target_error"]
        shown = averaged(models.query("state == 'trained'"), [*DOMAINS, "model"], errors)
        caption = "In-sample errors, beside that of always guessing the source's largest class."
        yield Table("models", "Source models", caption, models, shown)
    if "adaptability" in frames:
        rows = frames["adaptability"]
        least = least_of_seeds(rows).pivot_table("adaptability", ["dataset", "model"], "kind")
        caption = "The joint training error, and the hold-out bound on its population value."
        yield Table("adaptability", "Adaptability", caption, rows, least.reset_index())
    if "theorem1" in frames:
        rows = frames["theorem1"]
        terms = [
            "source_error",
            "divergence",
            "adaptability",
            "complexity",
            "bound",
            "target_error",
        ]
        caption = (
            "The uniform-convergence bound of Ben-David et al., for linear models of two classes."
        )
        yield Table(
            "theorem1", "Theorem 1", caption, rows, averaged(rows, ["dataset", "scenario"], terms)
        )
    if "germain" in frames:
        rows = frames["germain"]
        terms = ["source_risk", "divergence", "adaptability", "inequality", "target_risk"]
        caption = (
            "Germain et al.'s terms. The inequality, source risk + divergence / 2 + adaptability, "
            "bounds the target risk on the samples with two classes only."
        )
        shown = averaged(rows, ["dataset", "model", "two_classes"], terms)
        yield Table("germain", "Germain et al.'s terms", caption, rows, shown)
    if "after_dann" in frames:
        rows = before_and_after_dann(frames)
        terms = [
            "target_error_before",
            "target_error",
            "divergence_before",
            "divergence",
            "kl",
            "restarts",
        ]
        shown = averaged(rows, [*DOMAINS, "model", "method", "prior_sd", "damping"], terms)
        caption = "The mean network's error and model-dependent divergence, before and after DANN."
        yield Table("dann", "DANN with Gibbs predictors", caption, rows, shown)
    data = frames["data"].drop(columns=["restarts", "note"]).assign(note=frames["data"]["note"])
    caption = (
        "Rows read, duplicates dropped and rows used, with digests of the files and of those rows."
    )
    yield Table("data", "Data", caption, data, data)
    if "skipped" in frames:
        rows = frames["skipped"].drop(columns="restarts")
        shown = rows[[*DOMAINS, "reason"]].drop_duplicates()
        yield Table("skipped", "Skipped", "What the study left out, and why.", rows, shown)


def with_learning_check(models: pd.DataFrame) -> pd.DataFrame:
    """A model has learned if it makes at most half the mistakes of the best constant guess."""
    return models.assign(learned=models["source_error"] <= models["majority_error"] / 2)


def least_of_seeds(adaptability: pd.DataFrame) -> pd.DataFrame:
    """Each fit bounds the same minimum from above, so the paper keeps the best training seed."""
    keys = [column for column in RUN if column != "seed"]
    return adaptability.groupby([*keys, "kind"])["adaptability"].min().reset_index()


def before_and_after_dann(frames: Frames) -> pd.DataFrame:
    before = frames["before_dann"][[*RUN, "source_error", "target_error"]].merge(
        frames["before_dann_divergence"][[*RUN, "divergence"]], on=RUN
    )
    sweep = [*RUN, "method", "prior_sd", "damping"]
    terms = frames["bounds"].query("method != 'source_only' and theorem == 'thm6'")
    after = frames["after_dann"].merge(terms[[*sweep, "divergence", "kl"]], on=sweep)
    return with_learning_check(after).merge(before, on=RUN, suffixes=("", "_before"))
