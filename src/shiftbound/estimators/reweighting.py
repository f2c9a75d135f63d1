"""Baselines for mild shifts, which take the target to be a reweighted source."""

import numpy as np

from shiftbound.estimators.calibration import Isotonic, calibrated
from shiftbound.estimators.evidence import Array, Evidence, Finding, Shift, remembered
from shiftbound.estimators.priors import class_priors, likeliest_prior_ratios, reweighted

_FITTED_ROWS, _FITTED_COLUMNS = 5000, 100
_COVARIATE_SHIFT = (
    "It assumes that the target has only rows like the source's, labelled by the same rule. "
    "Nothing is proved."
)


def confidence_based(evidence: Evidence, delta: float, seed: int) -> Finding:
    """CBPE: the expected error under scores that are calibrated by isotonic regression.

    Use it when the mix of rows changes and the scores stay calibrated.

    References
    ----------
    NannyML's confidence-based performance estimation.
    """
    curves = Isotonic(evidence.on_source.probabilities, evidence.shift.source.labels)
    assumption = (
        "It assumes that the model's scores, calibrated on the source, mean the same on the "
        "target. Nothing is proved."
    )
    return _expected(evidence, curves(evidence.on_target.probabilities), assumption)


def probabilistic_adaptive(evidence: Evidence, delta: float, seed: int) -> Finding:
    """PAPE: CBPE, calibrated on source rows that are weighted to resemble the target.

    Use it under covariate shift within the source's range.

    References
    ----------
    Białek et al. (2024), probabilistic adaptive performance estimation.
    """
    weights = _density_ratios(evidence.shift, seed)
    curves = Isotonic(evidence.on_source.probabilities, evidence.shift.source.labels, weights)
    return _expected(evidence, curves(evidence.on_target.probabilities), _COVARIATE_SHIFT)


def importance_weighting(evidence: Evidence, delta: float, seed: int) -> Finding:
    """The source error, with each row weighted by the ratio of target to source density.

    Use it under covariate shift within the source's range, when the source is large.

    References
    ----------
    Shimodaira (2000), Improving predictive inference under covariate shift.
    """
    weights = _density_ratios(evidence.shift, seed)
    return Finding(float(np.average(evidence.wrong_on_source, weights=weights)), _COVARIATE_SHIFT)


def label_shift_em(evidence: Evidence, delta: float, seed: int) -> Finding:
    """The expected error once the probabilities are adapted to priors that EM estimates.

    Use it when only the class priors change.

    References
    ----------
    Saerens, Latinne and Decaestecker (2002), Adjusting the outputs of a classifier to new a
    priori probabilities.
    """
    source, (on_source, on_target) = evidence.shift.source, calibrated(evidence)
    priors = class_priors(source.labels, source.classes)
    # EM needs probabilities whose mean on the source is its priors; one temperature is not enough.
    factors = np.ones(source.classes)
    for _ in range(20):
        factors *= (priors + 1e-9) / (reweighted(on_source, factors).mean(0) + 1e-9)
    unbiased = reweighted(on_target, factors)
    adapted = reweighted(unbiased, likeliest_prior_ratios(unbiased, priors))
    assumption = "It assumes that only the class priors have changed. Nothing is proved."
    return _expected(evidence, adapted, assumption)


def _expected(evidence: Evidence, probabilities: Array, assumption: str) -> Finding:
    risk = 1 - evidence.on_target.of_decision(probabilities)
    return Finding(float(risk.mean()), assumption, row_risk=risk, label_probabilities=probabilities)


@remembered
def _density_ratios(shift: Shift, seed: int) -> Array:
    """The odds that each source row is a target row, by boosted trees that have not seen it."""
    from sklearn.decomposition import PCA
    from sklearn.ensemble import HistGradientBoostingClassifier

    source, target = shift.source.features, shift.target_features
    assert source is not None and target is not None
    target = target[:_FITTED_ROWS]
    if source.shape[1] > 5 * _FITTED_COLUMNS:
        pooled = np.vstack([source[:_FITTED_ROWS], target])
        reduction = PCA(min(_FITTED_COLUMNS, len(pooled)), random_state=seed).fit(pooled)
        source, target = reduction.transform(source), reduction.transform(target)
    chances = np.empty(len(source))
    for fold in (0, 1):
        seen = source[1 - fold :: 2][:_FITTED_ROWS]
        trees = HistGradientBoostingClassifier(
            learning_rate=0.2, max_iter=30, max_leaf_nodes=8, max_bins=32, random_state=seed
        )
        trees.fit(np.vstack([seen, target]), np.repeat([0, 1], [len(seen), len(target)]))
        chances[fold::2] = trees.predict_proba(source[fold::2])[:, 1].clip(1e-6, 0.999)
    return chances / (1 - chances)
