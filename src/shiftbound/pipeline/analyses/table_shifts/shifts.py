"""The targets that a table gives: its other domains, and changes to unused rows of the first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shiftbound.pipeline.artifacts import Array

_OTHER_DOMAINS, _TARGET_ROWS, _FEWEST_ROWS = 4, 1500, 60


@dataclass(frozen=True)
class Target:
    kind: str
    name: str
    rows: pd.DataFrame
    labels: Array


def natural_targets(
    rows: pd.DataFrame, labels: Array, domains: pd.Series, generator: np.random.Generator
) -> Iterator[Target]:
    for domain in domains.unique()[1 : 1 + _OTHER_DOMAINS]:
        chosen = generator.permutation(np.flatnonzero(domains == domain))[:_TARGET_ROWS]
        yield Target("natural", str(domain), rows.iloc[chosen], labels[chosen])


def made_targets(
    rows: pd.DataFrame, labels: Array, generator: np.random.Generator
) -> Iterator[Target]:
    """From rows of the source's domain. A changed column is the one that says most of the label."""
    counts = np.bincount(labels)
    wanted = generator.dirichlet(np.full(len(counts), 0.7))
    chances = {("none", "all"): np.ones(len(rows))}
    chances["label_shift", "priors"] = wanted[labels] / np.sqrt(counts[labels])
    numbers = rows.select_dtypes("number")
    ranks = numbers.loc[:, numbers.nunique() > 4].rank(pct=True).fillna(0.5)
    if ranks.shape[1]:
        column = ranks.groupby(labels).transform("mean").var().idxmax()
        rank = ranks[column].to_numpy()
        chances["reweighted", column] = np.exp(generator.choice([-2, 2]) * rank)
        chances["segment", column] = 1.0 * (np.ceil(3 * rank) == generator.integers(1, 4))
        broken = rows.copy()
        broken[column] += 1.5 * broken[column].std()
        yield Target("broken_column", column, broken, labels)
    for (kind, name), chance in chances.items():
        kept = generator.random(len(rows)) * chance.max() < chance
        if kept.sum() >= _FEWEST_ROWS:
            yield Target(kind, name, rows[kept], labels[kept])
