"""What is timed. Each case is a config, which both sides follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from shiftbound._support.hardware import resolve_precision

Selection = tuple[str, Mapping[str, str], tuple[str, ...]]
"""A table of collected rows, the labels that select some of them, and their columns."""


@dataclass(frozen=True)
class Case:
    aim: float
    """The ratio to reach where bfloat16 is native."""
    datasets: dict[str, dict[str, Any]]
    quantities: Mapping[str, Selection] = field(default_factory=dict)
    """By prefix. Only the tasks behind them run. A case without any computes features."""
    given: tuple[str, ...] = ("read_domain", "vocabulary", "features")
    """The kinds of task that are done before the clock starts."""
    cores: int = 1


_FITS: dict[str, Selection] = {
    "": ("models", {"state": "trained"}, ("source_error", "target_error")),
    "dependent_": ("divergences", {"kind": "dependent"}, ("divergence",)),
    "independent_": ("divergences", {"kind": "independent"}, ("divergence",)),
    "joint_": ("adaptability", {"kind": "sample_dependent"}, ("adaptability",)),
}
_TERMS = ("source_risk", "target_risk", "adaptability", "critic_divergence")


def _bounds(dependent: str, independent: str) -> dict[str, Selection]:
    return {
        "": ("bounds", {"divergence_kind": dependent}, _TERMS),
        "independent_": ("bounds", {"divergence_kind": independent}, ("critic_divergence",)),
    }


_ALL_FITS = {"analyses": ["divergences", "comparisons"], "scenarios": ["single_source"]}
_STUDY = {"models": ["linear", "mlp"], "analyses": ["bounds"], "scenarios": ["single_source"]}
_DIGITS = {"models": ["cnn"], "domains": ["mnist", "usps"]}
_THREE_OF_PACS = {"domains": ["photo", "art_painting", "cartoon"], "max_rows": 1000}
_WITH_PRIOR = (*Case.given, "classifier")
_TEXT = {"benchmark": "discourse_b", "domains": ["news"], "max_rows": 160}
_ONE_DOMAIN = {"scenarios": ["within_domain"]}

CASES = {
    "study": Case(
        10,
        {
            "pacs": _STUDY | _THREE_OF_PACS,
            "amazon": _STUDY | {"domains": ["books", "kitchen"], "max_rows": 600},
        },
        _bounds("dependent", "independent"),
        cores=2,
    ),
    "linear": Case(15, {"amazon": _ALL_FITS | {"models": ["linear"], "max_rows": 1000}}, _FITS),
    "mlp": Case(
        10,
        {"pacs": _ALL_FITS | _THREE_OF_PACS | {"models": ["mlp"], "training": {"epochs": 40}}},
        _FITS,
    ),
    "cnn": Case(
        6, {"digits": _ALL_FITS | _DIGITS | {"max_rows": 500, "training": {"epochs": 6}}}, _FITS
    ),
    "gibbs": Case(
        6,
        {
            "pacs": _ALL_FITS
            | {"max_rows": 1000, "training": {"epochs": 30}, "models": ["linear", "mlp"]}
            | {"gibbs": {"draws": 50}}
        },
        {"": ("germain", {}, ("source_risk", "target_risk"))},
        _WITH_PRIOR,
    ),
    "dann": Case(
        7,
        {
            "digits": _DIGITS
            | {"analyses": ["dann"], "scenarios": ["single_source"]}
            | {"max_rows": 500, "training": {"epochs": 8}, "gibbs": {"draws": 4}}
            | {
                "dann": {
                    "sweep": [{"prior_sd": 0.01, "dampings": [0.1]}],
                    "training": {"epochs": 8},
                }
            }
        },
        _bounds("restricted_dependent", "restricted_independent"),
        _WITH_PRIOR,
    ),
    "proxy": Case(
        4,
        {
            "pacs": {
                "analyses": ["proxy_risk"],
                "max_rows": 1000,
                "pairs": [["art_painting", target] for target in ("photo", "cartoon", "sketch")],
                "proxy": {
                    "training": {"epochs": 20},
                    # So that every search runs, and is timed.
                    "search": {"max_divergence": 1, "training": {"epochs": 4}},
                },
            }
        },
        {
            "": (
                "proxy",
                {"candidate": "dann", "method": "proxy_risk"},
                ("source_error", "target_error", "disagreement"),
            )
        },
    ),
    "colour_dann": Case(
        4,
        {
            "digits": {
                "analyses": ["complexity"],
                "features": "colour_pixels",
                "max_rows": 800,
                "pairs": [["mnist", "usps"], ["usps", "mnist_m"]],
                "proxy": {
                    "training": {"epochs": 2, "batch_size": 64, "keep": "last"},
                    "sweeps": {"encoder_depths": [4], "fixed_predictor_depth": 3},
                },
            }
        },
        {
            "": (
                "sweeps",
                {"sweep": "encoder_depth"},
                ("source_error", "target_error"),
            )
        },
    ),
    "resnet": Case(
        4, {"pacs": _ONE_DOMAIN | {"domains": ["photo"], "max_rows": 256}}, given=("read_domain",)
    ),
    "bert": Case(
        9,
        {
            name: _TEXT | _ONE_DOMAIN | {"features": name}
            for name in ("bert_pooled", "bert_mean", "sentence_bert")
        },
        given=("read_domain",),
    ),
}


GPU_CASES = ("linear", "mlp", "cnn")
"""Those whose baseline can use a GPU."""


class Place(NamedTuple):
    """Where a case runs."""

    data_dir: str
    results_dir: str
    device: str = "cpu"


def config_of(case: Case, precision: str, place: Place) -> dict[str, Any]:
    """Fits in either precision, and on either device, take the same features."""
    schedule = {"precision": resolve_precision(precision, place.device)}
    return {
        "study": "benchmark",
        **place._asdict(),
        "precision": "float32" if case.quantities else precision,
        "training": schedule,
        "dann": {"training": schedule},
        "proxy": {"preset": "paper", "training": schedule, "search": {"training": schedule}},
        "gibbs": {"draws": 100},
        "divergence": {"held_out": False, "monte_carlo_models": []},
        "datasets": case.datasets,
    }
