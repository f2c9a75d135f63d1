"""Plan single fits. Those that pairs share, or that are symmetric, get one key and run once."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from shiftbound._support.seeds import derive_seed
from shiftbound.settings.architectures import architecture_entry
from shiftbound.settings.pac_bayes import Critics
from shiftbound.settings.schedule import Schedule
from shiftbound.settings.study import Stage
from shiftbound.study.graph import Code, Cost, Task
from shiftbound.study.plan_samples import Sample, Samples

_FLOPS_PER_SECOND = {"float32": 1e11, "bfloat16": 3e11}
_STEP_SECONDS = 5e-4
_DRAWN_WEIGHTS_PER_SECOND = 2e8
_WORK_OF_CRITICS = {"paper": 1, "tuned": 4, "guided": 1}


@dataclass(frozen=True)
class Model:
    task: Task
    name: str
    """Says which model this is. Random streams derive from it."""


class Fits:
    """The fits of one architecture on one dataset, under one training seed."""

    def __init__(self, samples: Samples, model: str, seed: int) -> None:
        self.samples, self.model, self.seed = samples, model, seed
        self.graph, self.dataset = samples.graph, samples.dataset
        self.architecture = architecture_entry(model)
        self.classifier, self.posterior = cache(self._classifier), cache(self._posterior)
        self.draws, self.errors = cache(self._draws), cache(self._errors)
        self.minimiser, self.independent = cache(self._minimiser), cache(self._independent)
        self.like = cache(self.untrained)
        self._schedules: dict[int, Schedule] = {}

    def stream(self, *purpose: str | float) -> int:
        return derive_seed(self.seed, *purpose)

    def untrained(
        self,
        sample: Sample,
        function: str = "",
        options: dict[str, Any] | None = None,
        role: str = "",
    ) -> Model:
        """By default, of this architecture. Each `role` gets its own initial weights."""
        task = self.graph.add(
            None,
            "models:untrained",
            sample=self.samples.without_labels(sample),
            architecture=Code(function or self.architecture.function),
            options=options or {},
            seed=self.stream("initial" + role, sample.name),
        )
        return Model(task, f"untrained {sample.name}")

    def _classifier(self, source: Sample, role: str = "") -> Model:
        start, schedule = (
            self.untrained(source, role=role).task,
            self.schedule(self.dataset.training),
        )
        name = f"classifier{role} {source.name}"
        if self.dataset.checkpoint and not role:
            file = self.samples.supplies.file(self.dataset.checkpoint.file)
            return Model(self.graph.add("train", "models:checkpoint", like=start, file=file), name)
        task = self.fit(
            "train", "models:classifier", name, [source], schedule, start=start, source=source.task
        )
        return Model(task, name)

    def _errors(self, model: Model, source: Sample, target: Sample, stage: Stage = "train") -> Task:
        return self.graph.add(
            stage, "models:errors", model=model.task, source=source.task, target=target.task
        )

    def _minimiser(self, source: Sample, target: Sample, head: Model | None = None) -> Task:
        """Its samples are in the order of `ordered`. `head` restricts it to a model's predictor."""
        both = ordered(source, target)
        return self.fit(
            "divergence" if head else "train",
            "adaptability:minimiser",
            "minimiser",
            both,
            self.schedule(self.dataset.adaptability.training),
            like=(head or self.like(both[0])).task,
            samples=[sample.task for sample in both],
        )

    def hold_out(self, source: Sample, target: Sample) -> Task:
        both = ordered(source, target)
        seen, unseen = (
            [
                self.samples.part(sample, 0.8, side, derive_seed("hold out", sample.name))
                for sample in both
            ]
            for side in (0, 1)
        )
        return self.fit(
            "train",
            "adaptability:hold_out",
            "hold out",
            seen,
            self.schedule(self.dataset.adaptability.training),
            like=self.like(both[0]).task,
            samples=[sample.task for sample in seen],
            unseen=[sample.task for sample in unseen],
        )

    def _posterior(self, source: Sample) -> Model:
        gibbs, name = self.dataset.gibbs, f"posterior {source.name}"
        task = self.fit(
            "gibbs",
            "gibbs:posterior",
            name,
            [source],
            self.schedule(gibbs.training),
            prior=self.classifier(source).task,
            source=source.task,
            prior_sd=gibbs.prior_sd,
            delta=gibbs.objective_delta,
        )
        return Model(task, name)

    def dann_posterior(
        self, source: Sample, target: Sample, prior_sd: float, damping: float, objective: str
    ) -> Model:
        name = f"dann {source.name} {target.name} {prior_sd} {damping}"
        task = self.fit(
            "gibbs",
            "gibbs_dann:dann_posterior",
            name,
            [source, source],
            self.with_precision(self.dataset.dann.training),
            prior=self.classifier(source).task,
            source=source.task,
            target=self.samples.without_labels(target),
            prior_sd=prior_sd,
            damping=damping,
            penalty=None if objective == "dann" else Code(objective),
            delta=self.dataset.gibbs.objective_delta,
        )
        return Model(task, name)

    def _draws(self, posterior: Model, sample: Sample) -> Task:
        count = self.dataset.gibbs.draws
        seconds = count * sample.rows * self._row_flops(sample) / 2 / _FLOPS_PER_SECOND["float32"]
        seconds += count * self._draw_seconds(sample)
        return self.graph.add(
            "gibbs",
            "gibbs:draws",
            Cost(
                seconds,
                count * sample.rows * 1e-5 + _megabytes([sample]),
                count * sample.rows * 1e-6,
            ),
            posterior=posterior.task,
            sample=sample.task,
            count=count,
            seed=self.stream("draws", posterior.name),
        )

    def dependent(
        self, model: Model, source: Sample, target: Sample, critics: Critics, held_out: bool = False
    ) -> Task:
        schedule = self.dataset.divergence.dependent_training
        return self._critics(
            "dependent", [source, target], schedule, critics, 2, model=model.task, held_out=held_out
        )

    def _independent(
        self,
        source: Sample,
        target: Sample,
        critics: Critics,
        held_out: bool = False,
        head: Model | None = None,
    ) -> Task:
        both, schedule = ordered(source, target), self.dataset.divergence.independent_training
        like = head or self.like(both[0])
        return self._critics(
            "independent", both, schedule, critics, 4, model=like.task, held_out=held_out
        )

    def monte_carlo(
        self, posterior: Model, source: Sample, target: Sample, critics: Critics
    ) -> Task:
        count = min(self.dataset.divergence.monte_carlo_draws, self.dataset.gibbs.draws)
        return self._critics(
            "monte_carlo",
            [source, target],
            self.dataset.divergence.dependent_training,
            critics,
            2 * count,
            posterior=posterior.task,
            count=count,
            draw_seed=self.stream("draws", posterior.name),
        )

    def restricted(
        self, model: Model, source: Sample, target: Sample
    ) -> tuple[Model, Sample, Sample]:
        """The model's predictor, and the samples as its encoder leaves them."""
        example = self.samples.without_labels(source)
        head = self.graph.add(None, "restriction:predictor", model=model.task, source=example)
        source, target = (
            replace(
                side,
                task=self.graph.add(
                    None, "restriction:encoded", model=model.task, head=head, sample=side.task
                ),
            )
            for side in (source, target)
        )
        return replace(model, task=head), source, target

    def fit(
        self,
        stage: Stage,
        function: str,
        purpose: str,
        rows_of: list[Sample],
        schedule: Schedule,
        work: float = 1,
        **arguments: Any,
    ) -> Task:
        """A task that trains on `rows_of`, at about `work` times the cost of one plain network."""
        rows = sum(sample.rows for sample in rows_of)
        flops = work * rows * self._row_flops(rows_of[0])
        # A posterior's step draws every weight, and takes about twice as long again over the KL.
        step = _STEP_SECONDS + 3 * self._draw_seconds(rows_of[0]) * (stage == "gibbs")
        steps = -(-rows // schedule.batch_size)
        seconds = flops / _FLOPS_PER_SECOND[schedule.precision] + step * steps
        keeps_weights = function.endswith(("classifier", "posterior", "invariant"))
        cost = Cost(seconds * schedule.epochs, 1000 + _megabytes(rows_of), 0.01 + 4 * keeps_weights)
        seed = self.stream(purpose, *(sample.name for sample in rows_of))
        return self.graph.add(stage, function, cost, schedule=schedule, seed=seed, **arguments)

    def with_precision(self, schedule: Schedule) -> Schedule:
        precision = self.samples.supplies.precision(schedule.precision)
        return schedule.model_copy(update={"precision": precision})

    def schedule(self, changes: Schedule) -> Schedule:
        """The study's `training`, with the changes of one of the dataset's own sections."""
        if id(changes) not in self._schedules:  # equal changes can differ in which keys were given
            self._schedules[id(changes)] = self.with_precision(
                self.dataset.training.overlaid(changes)
            )
        return self._schedules[id(changes)]

    def _critics(
        self,
        kind: str,
        both: list[Sample],
        changes: Schedule,
        critics: Critics,
        networks: int,
        **arguments: Any,
    ) -> Task:
        return self.fit(
            "divergence",
            f"divergences:{kind}",
            kind,
            both,
            self.schedule(changes),
            networks * _WORK_OF_CRITICS[critics],
            samples=[self.samples.without_labels(sample) for sample in both],
            critics=critics,
            **arguments,
        )

    def _draw_seconds(self, sample: Sample) -> float:
        weights = sample.width * self.architecture.first_width + self.architecture.other_weights
        return weights / _DRAWN_WEIGHTS_PER_SECOND

    def _row_flops(self, sample: Sample) -> float:
        return 3 * sample.width * self.architecture.first_width + self.architecture.other_flops


def ordered(source: Sample, target: Sample) -> list[Sample]:
    """The same order whichever is the source, so that a symmetric quantity is computed once."""
    return sorted([source, target], key=lambda sample: sample.name)


def _megabytes(samples: list[Sample]) -> float:
    # Raw, scaled and pooled copies, and the samples of earlier tasks that the worker keeps.
    return sum(30 * 4e-6 * sample.rows * sample.width for sample in samples)
