"""Which kind of shift this is.

If the target is the source with some rows made more common, then weights on the source's rows
reproduce it. Three sets of weights are tried: none, weights by one or two columns (a segment or
a new mix), and weights by class (label shift). What none of them reproduces is drift.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from shiftbound.estimators.evidence import Array, Evidence, Outputs, Source, remembered
from shiftbound.estimators.marginals import Marginals, Sample
from shiftbound.estimators.posterior import calibrated_rows, calibration, check_on_target, posterior
from shiftbound.estimators.priors import likeliest_prior_ratios
from shiftbound.measures.check_model import MAX_ROWS

_MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS = 10_000, 5_000_000, 2000
_SELECTING_COLUMNS, _CANDIDATES = 2, 3
_DOUBTFUL_Z = 2.0
"""The misfit, in standard deviations of noise, at which an explanation gets half the weight."""
_NEGLIGIBLE, _LEFT_OVER = 0.001, 0.02
"""Misfit that is forgiven however many rows there are: outright, and as a share of the move."""
_FEW_LIKE_ROWS = 10


@dataclass(frozen=True, eq=False)
class Explanation:
    """How much weight each kind of shift gets. The four sum to 1."""

    none: float
    selection: float
    label_shift: float
    drift: float
    selection_weights: Array
    label_weights: Array
    """Both on the source's first rows."""
    prior_ratios: Array
    """Target over source priors, if this is label shift."""
    z_score: float
    """How far the target is from the unweighted source, in standard deviations of noise."""
    distance: float
    """The columns' mean squared move beyond noise, in units of their variance."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """One group of columns on both sides."""

    source: Marginals
    target: Sample

    def misfit(self, weights: Array | None = None) -> float:
        moved = self.source.discrepancy(self.target)
        allowance = _NEGLIGIBLE * moved.variance + _LEFT_OVER * moved.excess
        return self.source.discrepancy(self.target, weights).z_score(allowance)


@remembered
def explain(evidence: Evidence) -> Explanation:
    of_features = feature_comparison(evidence)
    ratios, by_class, label_misfit = _label_shift(evidence)
    by_columns, selection_misfit = np.full(len(by_class), 1 / len(by_class)), np.inf
    if of_features:
        by_columns, selection_misfit = _selection(evidence, of_features, by_columns)

    none = _plausibility(misfit(evidence, None))
    fits = [
        _plausibility(z_score) / (1 + (_FEW_LIKE_ROWS * weights @ weights) ** 4)
        for z_score, weights in ((selection_misfit, by_columns), (label_misfit, by_class))
    ]
    explained = (1 - none) * max(fits)
    if of_features is None and not evidence.on_source.has_scores:
        explained /= 2  # label shift can explain nearly any change in bare decisions
    of_labels = float(expit(2 * (selection_misfit - label_misfit)))
    moved = [group.source.discrepancy(group.target) for group in _comparisons(evidence)]
    return Explanation(
        none,
        explained * (1 - of_labels),
        explained * of_labels,
        1 - none - explained,
        by_columns,
        by_class,
        ratios,
        max(found.z_score() for found in moved),
        moved[-1].relative_excess if of_features else max(found.relative_excess for found in moved),
    )


@remembered
def feature_comparison(evidence: Evidence) -> Comparison | None:
    if evidence.shift.target_features is None:
        return None
    marginals = feature_marginals(evidence.shift.source)
    return Comparison(marginals, marginals.sample(evidence.shift.target_features))


def moved_columns(evidence: Evidence) -> Array:
    """For each feature column, whether it moved beyond noise."""
    features = feature_comparison(evidence)
    return features.source.moved_columns(features.target) if features else np.zeros(0, bool)


@remembered
def feature_marginals(source: Source) -> Marginals:
    assert source.features is not None
    return Marginals(source.features[: compared_source_rows(source)])


def compared_source_rows(source: Source) -> int:
    width = 1 if source.features is None else source.features.shape[1]
    return min(calibrated_rows(source), _MOST_ROWS, max(_MOST_CELLS // width, _FEWEST_ROWS))


@remembered
def _comparisons(evidence: Evidence) -> list[Comparison]:
    """Of the outputs, which depend on all columns at once, and then of any features."""
    outputs, check = evidence.on_target, check_on_target(evidence.shift)
    groups = _output_groups(outputs, None if check is None else outputs.of_decision(check))
    fitted = _output_marginals(evidence.on_source, evidence.shift.source)
    of_outputs = [
        Comparison(marginals, marginals.sample(columns))
        for marginals, columns in zip(fitted, groups, strict=True)
    ]
    return [*of_outputs, *filter(None, [feature_comparison(evidence)])]


@remembered
def _output_marginals(outputs: Outputs, source: Source) -> list[Marginals]:
    groups = _output_groups(outputs, calibration(outputs, source).agreement)
    return [Marginals(columns[: compared_source_rows(source)]) for columns in groups]


def _output_groups(outputs: Outputs, agreement: Array | None) -> list[Array]:
    """The model's probabilities, its confidence, and a check model's agreement with it."""
    groups = [outputs.probabilities, outputs.of_decision(outputs.probabilities)[:, None]]
    return groups if agreement is None else [*groups, agreement[:, None]]


def _label_shift(evidence: Evidence) -> tuple[Array, Array, float]:
    """The ratios of the priors, the weights that they give the source's rows, and the misfit."""
    source, groups = evidence.shift.source, _comparisons(evidence)
    priors = calibration(evidence.on_source, source).on_source.mean(0)
    ratios = likeliest_prior_ratios(posterior(evidence), priors)
    if min(len(source.labels), MAX_ROWS) < _FEW_LIKE_ROWS * len(np.unique(source.labels)):
        # With few rows of each class, EM finds ratios in noise, and under such uneven weights no
        # misfit can show. So they count only if the model's outputs have moved.
        unmoved = _plausibility(groups[0].source.discrepancy(groups[0].target).z_score())
        ratios += unmoved * (1 - ratios)
        if unmoved < 0.5:  # a check model's agreement depends on its rows of the class
            groups = [*groups[:2], *groups[3:]]
    weights = ratios[source.labels[: compared_source_rows(source)]] + 1e-9
    weights = weights / weights.sum(dtype=float)
    return ratios, weights, max(group.misfit(weights) for group in groups)


def _selection(evidence: Evidence, features: Comparison, weights: Array) -> tuple[Array, float]:
    """Match the most moved columns one at a time. A second must fit clearly better."""
    steps = []
    for step in range(_SELECTING_COLUMNS):
        distances = features.source.column_distances(features.target, weights)
        candidates = np.argsort(-distances, kind="stable")[:_CANDIDATES]
        tried = [features.source.matched(features.target, j, weights) for j in candidates]
        weights = min(tried, key=lambda w: features.source.discrepancy(features.target, w).distance)
        steps.append((weights, misfit(evidence, weights) + _DOUBTFUL_Z * step))
    return min(steps, key=lambda found: found[1])


def misfit(evidence: Evidence, weights: Array | None) -> float:
    """How far the target is from the source under these weights, in standard deviations."""
    return max(group.misfit(weights) for group in _comparisons(evidence))


def _plausibility(z_score: float) -> float:
    return float(expit(3 * (_DOUBTFUL_Z - z_score)))
