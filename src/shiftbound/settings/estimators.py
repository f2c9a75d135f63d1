"""The table of label-free estimators."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EstimatorEntry:
    function: str
    """Takes `Evidence`, delta and a seed, and returns a `Finding`."""
    needs_features: bool = False
    other_models: int = 0
    """How many it needs beside the one assessed."""
    seconds: float = 1.0
    """Used only to size jobs."""
    uses_delta: bool = True
    """If not, a study leaves delta out of its key, so that a new delta retrains nothing."""


_IN = "shiftbound.estimators."
ESTIMATORS = {
    "auto": EstimatorEntry(_IN + "auto:auto"),
    "ac": EstimatorEntry(_IN + "confidence:average_confidence"),
    "doc": EstimatorEntry(_IN + "confidence:difference_of_confidence"),
    "atc": EstimatorEntry(_IN + "confidence:thresholded_confidence"),
    "cot": EstimatorEntry(_IN + "transport:mean_cost"),
    "cott": EstimatorEntry(_IN + "transport:thresholded_cost"),
    "cbpe": EstimatorEntry(_IN + "reweighting:confidence_based"),
    "pape": EstimatorEntry(_IN + "reweighting:probabilistic_adaptive", True),
    "importance_weighting": EstimatorEntry(_IN + "reweighting:importance_weighting", True),
    "label_shift_em": EstimatorEntry(_IN + "reweighting:label_shift_em"),
    "dis2": EstimatorEntry(_IN + "dis2:disagreement_discrepancy"),
    "proxy_risk": EstimatorEntry(_IN + "invariant:proxy_risk", True, seconds=6, uses_delta=False),
    "self_training": EstimatorEntry(
        _IN + "invariant:self_training", True, seconds=6, uses_delta=False
    ),
    "gde": EstimatorEntry(_IN + "agreement:disagreement", other_models=1),
    "agreement_on_the_line": EstimatorEntry(_IN + "agreement:on_the_line", other_models=2),
}


def estimator_entry(name: str) -> EstimatorEntry:
    """The entry of a built-in name, or of a user's `my_file.py:name`."""
    return ESTIMATORS.get(name) or EstimatorEntry(name)
