"""Plan single fits. Those that pairs share, or that are symmetric, get one key and run once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from shiftbound._support.seeds import derive_seed
from shiftbound.pipeline.artifacts import (
    Artifact,
    Divergence,
    Draws,
    Errors,
    Model,
    Posterior,
    Predictions,
    UnlabelledSample,
)
from shiftbound.pipeline.cache.graph import Code, Cost, Task
from shiftbound.pipeline.planning.samples import PlannedSample, Samples
from shiftbound.pipeline.tasks import adaptability, checkpoint, divergences, gibbs, models
from shiftbound.settings.architectures import architecture_entry
from shiftbound.settings.pac_bayes import Adversaries, Critics
from shiftbound.settings.proxy import InvariantSchedule
from shiftbound.settings.schedule import Schedule
from shiftbound.settings.study import Stage

_FLOPS_PER_SECOND = {"float32": 1e11, "bfloat16": 3e11}
_STEP_SECONDS = 5e-4
_DRAWN_WEIGHTS_PER_SECOND = 2e8
_WORK_OF_CRITICS = {"paper": 1, "tuned": 4, "guided": 1}
_WORK_ON_SCORES = 0.05


@dataclass(frozen=True)
class PlannedModel[Kind: Model]:
    task: Task[Kind]
    name: str
    """Says which model this is. Random streams derive from it."""

    @property
    def result(self) -> Kind:
        return self.task.result


class Fits:
    """The fits of one architecture on one dataset, under one training seed."""

    def __init__(self, samples: Samples, model: str, seed: int) -> None:
        self.samples, self.model, self.seed = samples, model, seed
        self.graph, self.dataset = samples.graph, samples.dataset
        self.architecture = architecture_entry(model)
        self._template, self._classifier = cache(self.untrained), cache(self._plan_classifier)
        self._schedules: dict[int, Schedule] = {}
        self._device = samples.provider.device

    def stream(self, *purpose: str | float) -> int:
        """A seed for one purpose."""
        return derive_seed(self.seed, *purpose)

    def seed_of(self, purpose: str, samples: Sequence[PlannedSample]) -> int:
        return self.stream(purpose, *(sample.name for sample in samples))

    def stub[**Parameters, Result: Artifact](
        self,
        function: Callable[Parameters, Result],
        stage: Stage,
        rows_of: Sequence[PlannedSample],
        schedule: Schedule,
        work: float = 1,
        keeps_weights: bool = False,
    ) -> Callable[Parameters, Task[Result]]:
        """For a task that trains on `rows_of`, at about `work` times one plain network's cost."""
        rows = sum(sample.rows for sample in rows_of)
        if isinstance(schedule, InvariantSchedule):
            rows = schedule.epoch_rows(rows)
        flops = work * rows * self._row_flops(rows_of[0])
        step = _STEP_SECONDS
        if stage == "gibbs":  # draws every weight, and takes about twice as long again over the KL
            step += 3 * self._draw_seconds(rows_of[0])
        steps = math.ceil(rows / schedule.batch_size)
        seconds = (flops / _FLOPS_PER_SECOND[schedule.precision] + step * steps) * schedule.epochs
        stacked = 0.0
        if work == _WORK_ON_SCORES or self._device in self.architecture.stacks_on:
            batch = schedule.batch_size * rows_of[0].width
            per_member = 4e-6 * (2 * batch + 10 * self._weights(rows_of[0]))
            stacked = 3 * _input_megabytes(rows_of) + work * per_member
        cost = Cost(seconds, 1000 + _megabytes(rows_of), 4 if keeps_weights else 0.01, stacked)
        return self.graph.stub(function, stage, cost, gpu=True)

    def with_precision[AnySchedule: Schedule](self, schedule: AnySchedule) -> AnySchedule:
        precision = self.samples.provider.precision(schedule.precision)
        return schedule.model_copy(update={"precision": precision})

    def schedule(self, changes: Schedule) -> Schedule:
        """The study's `training`, with the changes of one of the dataset's own sections."""
        if id(changes) not in self._schedules:  # equal changes can differ in which keys were given
            self._schedules[id(changes)] = self.with_precision(
                self.dataset.training.overlaid(changes)
            )
        return self._schedules[id(changes)]

    def untrained(
        self,
        sample: PlannedSample,
        function: str = "",
        options: dict[str, Any] | None = None,
        role: str = "",
    ) -> PlannedModel[Model]:
        """By default, of this architecture. Each `role` gets its own initial weights."""
        task = self.graph.stub(models.untrained)(
            self.samples.without_labels(sample),
            architecture=Code(function or self.architecture.function),
            options=options or {},
            seed=self.stream("initial" + role, sample.name),
        )
        return PlannedModel(task, f"untrained {sample.name}")

    def classifier(self, source: PlannedSample, role: str = "") -> PlannedModel[Model]:
        """The source model, or with a `role`, another one like it."""
        return self._classifier(source, role)

    def predictions(
        self, model: PlannedModel[Model], sample: PlannedSample, stage: Stage = "train"
    ) -> Task[Predictions]:
        plan = self.graph.stub(models.predictions, stage, self._cost_to_score(sample), gpu=True)
        return plan(model.result, sample.result)

    def errors(
        self,
        model: PlannedModel[Model],
        source: PlannedSample,
        target: PlannedSample,
        stage: Stage = "train",
    ) -> Task[Errors]:
        plan = self.graph.stub(models.errors, stage, self._cost_to_score(source, target), gpu=True)
        return plan(model.result, source.result, target.result)

    def minimiser(
        self, source: PlannedSample, target: PlannedSample, head: PlannedModel[Model] | None = None
    ) -> Task[adaptability.Minimiser]:
        """Its samples are in the order of `ordered`. `head` restricts it to a model's predictor."""
        both, schedule = ordered(source, target), self.schedule(self.dataset.adaptability.training)
        return self.stub(adaptability.minimiser, "divergence" if head else "train", both, schedule)(
            template=(head or self._template(both[0])).result,
            samples=[sample.result for sample in both],
            schedule=schedule,
            seed=self.seed_of("minimiser", both),
        )

    def hold_out(self, source: PlannedSample, target: PlannedSample) -> Task[adaptability.HoldOut]:
        both, schedule = ordered(source, target), self.schedule(self.dataset.adaptability.training)
        seen, unseen = (
            [
                self.samples.part(sample, 0.8, side, derive_seed("hold out", sample.name))
                for sample in both
            ]
            for side in (0, 1)
        )
        return self.stub(adaptability.hold_out, "train", seen, schedule)(
            template=self._template(both[0]).result,
            samples=[sample.result for sample in seen],
            unseen=[sample.result for sample in unseen],
            schedule=schedule,
            seed=self.seed_of("hold out", seen),
        )

    def posterior(self, source: PlannedSample) -> PlannedModel[Posterior]:
        settings, name = self.dataset.gibbs, f"posterior {source.name}"
        schedule = self.schedule(settings.training)
        task = self.stub(gibbs.posterior, "gibbs", [source], schedule, keeps_weights=True)(
            prior=self.classifier(source).result,
            source=source.result,
            prior_sd=settings.prior_sd,
            delta=settings.objective_delta,
            schedule=schedule,
            seed=self.seed_of(name, [source]),
        )
        return PlannedModel(task, name)

    def draws(self, posterior: PlannedModel[Posterior], sample: PlannedSample) -> Task[Draws]:
        count = self.dataset.gibbs.draws
        predictions = count * sample.rows
        seconds = predictions * self._row_flops(sample) / 2 / _FLOPS_PER_SECOND["float32"]
        seconds += count * self._draw_seconds(sample)
        working = predictions * 1e-5
        stacked = working + _input_megabytes([sample])
        cost = Cost(seconds, working + _megabytes([sample]), predictions * 1e-6, stacked)
        return self.graph.stub(gibbs.draws, "gibbs", cost, gpu=True)(
            posterior.result,
            sample.result,
            count,
            self.stream("draws", posterior.name),
            self._device,
        )

    def fresh_draws(
        self, posterior: PlannedModel[Posterior], sample: PlannedSample
    ) -> Task[gibbs.FreshDraws]:
        return self.graph.stub(gibbs.fresh_draws, "gibbs", self._cost_to_score(sample), gpu=True)(
            posterior.result,
            self.samples.without_labels(sample),
            self.stream("fresh draws", posterior.name, sample.name),
        )

    def dependent(
        self,
        model: PlannedModel[Model],
        source: PlannedSample,
        target: PlannedSample,
        critics: Critics,
        held_out: bool = False,
    ) -> Task[Divergence]:
        both, schedule = [source, target], self.schedule(self.dataset.divergence.dependent_training)
        work, seed = 2 * _WORK_OF_CRITICS[critics], self.seed_of("dependent", both)
        plan = self.stub(divergences.dependent, "divergence", both, schedule, work)
        return plan(model.result, self._unlabelled(both), critics, held_out, schedule, seed)

    def independent(
        self,
        source: PlannedSample,
        target: PlannedSample,
        critics: Adversaries,
        held_out: bool = False,
        head: PlannedModel[Model] | None = None,
    ) -> Task[Divergence]:
        both = ordered(source, target)
        schedule = self.schedule(self.dataset.divergence.independent_training)
        work, seed = 4 * _WORK_OF_CRITICS[critics], self.seed_of("independent", both)
        template = head or self._template(both[0])
        plan = self.stub(divergences.independent, "divergence", both, schedule, work)
        return plan(template.result, self._unlabelled(both), critics, held_out, schedule, seed)

    def largest(self, *gaps: Task[Divergence | divergences.DivergencePerDraw]) -> Task[Divergence]:
        """Of gaps that pairs of networks of one class attained on the same samples."""
        return self.graph.stub(divergences.largest, "bounds")([gap.result for gap in gaps])

    def score_divergence(
        self, model: PlannedModel[Model], source: PlannedSample, target: PlannedSample
    ) -> Task[Divergence]:
        both, schedule = [source, target], self._score_schedule
        plan = self.stub(divergences.on_scores, "divergence", both, schedule, _WORK_ON_SCORES)
        return plan(model.result, self._unlabelled(both), schedule, self.seed_of("scores", both))

    def score_minimiser(
        self, model: PlannedModel[Model], source: PlannedSample, target: PlannedSample
    ) -> Task[adaptability.Minimiser]:
        """Its samples are in the order of `ordered`."""
        both, schedule = ordered(source, target), self._score_schedule
        plan = self.stub(
            adaptability.score_minimiser, "divergence", both, schedule, _WORK_ON_SCORES
        )
        samples = [sample.result for sample in both]
        return plan(model.result, samples, schedule, self.seed_of("score minimiser", both))

    def monte_carlo(
        self,
        posterior: PlannedModel[Posterior],
        source: PlannedSample,
        target: PlannedSample,
        critics: Adversaries,
    ) -> Task[divergences.DivergencePerDraw]:
        both, schedule = [source, target], self.schedule(self.dataset.divergence.dependent_training)
        count = min(self.dataset.divergence.monte_carlo_draws, self.dataset.gibbs.draws)
        work = 2 * count * _WORK_OF_CRITICS[critics]
        return self.stub(divergences.monte_carlo, "divergence", both, schedule, work)(
            posterior.result,
            self._unlabelled(both),
            count=count,
            draw_seed=self.stream("draws", posterior.name),
            device=self._device,
            critics=critics,
            schedule=schedule,
            seed=self.seed_of("monte_carlo", both),
        )

    def _plan_classifier(self, source: PlannedSample, role: str) -> PlannedModel[Model]:
        start, name = self.untrained(source, role=role), f"classifier{role} {source.name}"
        if self.dataset.checkpoint and not role:
            file = self.samples.provider.file(self.dataset.checkpoint.file)
            load = self.graph.stub(checkpoint.checkpoint, "train", gpu=True)
            return PlannedModel(load(start.result, file.argument, source.result), name)
        schedule = self.schedule(self.dataset.training)
        train = self.stub(models.classifier, "train", [source], schedule, keeps_weights=True)
        task = train(start.result, source.result, schedule, self.seed_of(name, [source]))
        return PlannedModel(task, name)

    @property
    def _score_schedule(self) -> Schedule:
        return self.with_precision(self.dataset.divergence.scores_training)

    def _unlabelled(self, samples: Sequence[PlannedSample]) -> list[UnlabelledSample]:
        return [*map(self.samples.without_labels, samples)]

    def _cost_to_score(self, *samples: PlannedSample) -> Cost:
        flops = sum(sample.rows * self._row_flops(sample) for sample in samples)
        return Cost(flops / _FLOPS_PER_SECOND["float32"], _megabytes(samples))

    def _draw_seconds(self, sample: PlannedSample) -> float:
        return self._weights(sample) / _DRAWN_WEIGHTS_PER_SECOND

    def _weights(self, sample: PlannedSample) -> float:
        return sample.width * self.architecture.first_width + self.architecture.other_weights

    def _row_flops(self, sample: PlannedSample) -> float:
        return 3 * sample.width * self.architecture.first_width + self.architecture.other_flops


def ordered(source: PlannedSample, target: PlannedSample) -> list[PlannedSample]:
    """The same order whichever is the source, so that a symmetric quantity is computed once."""
    return sorted([source, target], key=lambda sample: sample.name)


def _megabytes(samples: Sequence[PlannedSample]) -> float:
    # Raw, scaled and pooled copies, and the samples of earlier tasks that the worker keeps.
    return 30 * _input_megabytes(samples)


def _input_megabytes(samples: Sequence[PlannedSample]) -> float:
    return sum(4e-6 * sample.rows * sample.width for sample in samples)
