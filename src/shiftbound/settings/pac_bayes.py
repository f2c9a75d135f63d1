"""Settings of the analyses of Sicilia et al."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from shiftbound._support.hardware import Precision
from shiftbound.settings.base import Confidence, Settings, Share
from shiftbound.settings.objectives import Objective
from shiftbound.settings.schedule import Schedule

Adversaries = Literal["paper", "tuned"]
"""The critics that seek the supremum."""
Critics = Literal[Adversaries, "guided"]


class GibbsSettings(Settings):
    prior_sd: PositiveFloat = 0.01
    draws: int = Field(1000, ge=2, le=100_000)
    """Networks drawn from each posterior."""
    objective_delta: Confidence = 0.05
    """The delta inside the training objective. The bounds have their own."""
    training: Schedule = Schedule()
    """Changes to the study's `training`, for posteriors."""


class AdaptabilitySettings(Settings):
    training: Schedule = Schedule()
    """Changes to the study's `training`, for the adaptability minimiser."""


class ScoreSchedule(Schedule):
    optimiser: Literal["sgd", "adam"] = "adam"
    epochs: int = Field(60, ge=1, le=100_000)
    batch_size: PositiveInt = 2500
    learning_rate: PositiveFloat = 1.0
    decay_after: Share = 0.8
    stop_error: Share = 0.0
    precision: Precision = "float32"


class DivergenceSettings(Settings):
    critics: tuple[Critics, ...] = Field(("paper",), min_length=1)
    """The ways of training critics whose divergences are ranked against the error gap."""
    held_out: bool = True
    """Also train critics on half of the rows and score them on the rest."""
    monte_carlo_models: tuple[str, ...] = ("linear",)
    """The models that get Theorem 2 with the model-dependent divergence (Eq. 16)."""
    monte_carlo_draws: int = Field(100, ge=1, le=10_000)
    """Posterior draws that get their own critics, at most `gibbs.draws`."""
    dependent_training: Schedule = Schedule()
    """Changes to the study's `training`, for the critics of Theorem 5."""
    independent_training: Schedule = Schedule()
    """Changes to the study's `training`, for the critics of Theorem 4."""
    scores_training: ScoreSchedule = ScoreSchedule()
    """For the linear heads on a model's scores: Corollary 1's critics and its minimiser."""


class BoundSettings(Settings):
    delta: Confidence = 0.05
    critics: Adversaries = "paper"
    """Whose divergences enter the bounds."""
    repeats_are_chance: bool = False
    """Whether equal rows are independent draws, as in a table of a few categories. Otherwise they
    may be copies, and a certificate counts each repeated target row as a mistake."""


class DannSchedule(Schedule):
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 1e-3
    decay_after: Share = 0.75
    decay_factor: PositiveFloat = 0.5
    stop_error: Share = 0.0


class DannPrior(Settings):
    prior_sd: PositiveFloat
    dampings: tuple[NonNegativeFloat, ...] = Field(min_length=1)


class DannSettings(Settings):
    objectives: tuple[Objective, ...] = Field((Objective(function="dann"),), min_length=1)
    """Each is `dann` or `my_file.py:name`, alone or as a `function` with a `name` and `options`."""
    sweep: tuple[DannPrior, ...] = Field(
        (
            DannPrior(prior_sd=0.01, dampings=(0.1, 0.05, 0.025, 0.01, 0.0)),
            DannPrior(prior_sd=0.025, dampings=(0.1, 0.0)),
            DannPrior(prior_sd=0.05, dampings=(0.1, 0.0)),
        ),
        min_length=1,
    )
    """Prior SDs, each with the factors by which the KL is multiplied in training."""
    max_rows: int = Field(5000, ge=4)
    """On each side."""
    training: DannSchedule = DannSchedule()

    @field_validator("objectives", mode="before", json_schema_input_type=list[str | Objective])
    @classmethod
    def _from_functions(cls, objectives: object) -> object:
        if not isinstance(objectives, list | tuple):
            return objectives
        return [{"function": each} if isinstance(each, str) else each for each in objectives]
