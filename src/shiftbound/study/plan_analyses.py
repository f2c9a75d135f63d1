"""Plan the analyses of a source model: one pair, one architecture and one pair of seeds."""

from dataclasses import replace
from itertools import product
from typing import Any

from shiftbound._support.seeds import derive_seed
from shiftbound.settings.estimators import estimator_entry
from shiftbound.settings.validation import split_shift
from shiftbound.study.graph import Code, Cost, Task
from shiftbound.study.pairs import Pair
from shiftbound.study.plan_fits import Fits, Model, ordered
from shiftbound.study.plan_samples import Sample
from shiftbound.study.records import Records


class PairAnalyses:
    """Each public method is one of the config's `analyses`."""

    def __init__(
        self, fits: Fits, pair: Pair, split_seed: int, records: Records, labels: dict[str, Any]
    ) -> None:
        self.fits, self.pair, self.split_seed = fits, pair, split_seed
        self.graph, self.dataset = fits.graph, fits.dataset
        self._records, self._labels = records, labels
        self.source, self.target = self._samples(None)

    def bounds(self) -> None:
        fits, both, critics = self.fits, (self.source, self.target), self.dataset.bounds.critics
        self._source_model()
        posterior = fits.posterior(self.source)
        minimiser = fits.minimiser(*both) if fits.samples.has_labels(self.pair.target) else None
        divergences = {
            ("thm2", "independent"): fits.independent(*both, critics),
            ("thm6", "dependent"): fits.dependent(posterior, *both, critics),
        }
        if fits.model in self.dataset.divergence.monte_carlo_models:
            divergences["thm2", "dependent"] = fits.monte_carlo(posterior, *both, critics)
        labels = {"method": "source_only", "prior_sd": self.dataset.gibbs.prior_sd, "damping": 1.0}
        for (theorem, kind), divergence in sorted(divergences.items()):
            delta = self.dataset.bounds.delta
            self._bound(theorem, kind, labels, posterior, both, minimiser, divergence, delta)

    def divergences(self) -> None:
        fits, both, model = self.fits, (self.source, self.target), self._source_model()
        for critics in sorted(set(self.dataset.divergence.critics)):
            for held_out in (False, True) if self.dataset.divergence.held_out else (False,):
                tasks = {"dependent": fits.dependent(model, *both, critics, held_out)}
                if critics != "guided":  # which needs a model to be guided against
                    tasks["independent"] = fits.independent(*both, critics, held_out)
                for kind, task in tasks.items():
                    self._divergence(kind, task, critics, "held_out" if held_out else "in_sample")

    def comparisons(self) -> None:
        fits, both, model = self.fits, (self.source, self.target), self._source_model()
        delta = self.dataset.bounds.delta
        self._record(
            "models", {"state": "untrained"}, fits.errors(fits.untrained(self.source), *both)
        )

        hold_out = fits.hold_out(*both)
        population = self.graph.add(
            "bounds", "bounds:population_adaptability", hold_out=hold_out, delta=delta
        )
        self._record("adaptability", {"kind": "sample_dependent"}, fits.minimiser(*both))
        self._record("adaptability", {"kind": "sample_independent"}, population, hold_out)
        if fits.model == "linear":
            theorem1 = self.graph.add(
                "bounds",
                "bounds:theorem1",
                errors=fits.errors(model, *both),
                hold_out=hold_out,
                divergence=fits.independent(*both, self.dataset.bounds.critics),
                delta=delta,
            )
            self._record("theorem1", {}, theorem1)

        draws = [fits.draws(fits.posterior(self.source), sample) for sample in both]
        self._record(
            "germain", {}, self.graph.add("bounds", "bounds:germain", draws=draws, delta=delta)
        )
        inputs = [fits.samples.without_labels(sample) for sample in ordered(*both)]
        for kind, through in (("black_box", model.task), ("mmd", None)):
            task = self.graph.add(
                "divergence", "two_sample:shift_statistic", samples=inputs, model=through
            )
            self._divergence(kind, task, "none", "in_sample")

    def dann(self) -> None:
        fits, settings, critics = self.fits, self.dataset.dann, self.dataset.bounds.critics
        if not fits.architecture.has_encoder:
            return
        both = self._samples(settings.max_rows)
        prior = fits.classifier(both[0])
        self._record("before_dann", {}, fits.errors(prior, *both), prior.task)
        self._record("before_dann_divergence", {}, fits.dependent(prior, *both, critics))
        grid = sorted({(p.prior_sd, damping) for p in settings.sweep for damping in p.dampings})
        # The bounds hold for all the priors at once, so the best of them may be chosen.
        delta = self.dataset.bounds.delta / len({prior_sd for prior_sd, _ in grid})
        for objective, (prior_sd, damping) in product(sorted(set(settings.objectives)), grid):
            posterior = fits.dann_posterior(*both, prior_sd, damping, objective)
            labels = {"method": objective, "prior_sd": prior_sd, "damping": damping}
            self._record(
                "after_dann", labels, fits.errors(posterior, *both, "gibbs"), posterior.task
            )
            head, encoded_source, encoded_target = fits.restricted(posterior, *both)
            latent = encoded_source, encoded_target
            restricted = fits.minimiser(*latent, head)
            for theorem, kind, minimiser, divergence in (
                (
                    "thm6",
                    "dependent",
                    fits.minimiser(*both),
                    fits.dependent(posterior, *both, critics),
                ),
                (
                    "cor1",
                    "restricted_dependent",
                    restricted,
                    fits.dependent(head, *latent, critics),
                ),
                (
                    "cor1",
                    "restricted_independent",
                    restricted,
                    fits.independent(*latent, critics, head=head),
                ),
            ):
                self._bound(theorem, kind, labels, posterior, both, minimiser, divergence, delta)

    def estimates(self) -> None:
        """The source's other half validates. If the target is made of it, they share it."""
        fits, samples, pair = self.fits, self.fits.samples, self.pair
        model, train = self._source_model(), samples.side(pair.source, self.split_seed)
        other_half = samples.side(replace(pair.source, half=1 - pair.source.half), self.split_seed)
        validation, target = samples.like_source(train, other_half), self.target
        if split_shift(pair.target.name)[0] in pair.source.domains:
            seed = derive_seed("validation", other_half.name)
            validation, target = (
                samples.part(s, 0.5, side, seed) for side, s in enumerate((validation, target))
            )
        for method in self.dataset.estimators:
            entry = estimator_entry(method)
            copies = [fits.classifier(self.source, f" copy {n}") for n in range(entry.other_models)]
            found = self.graph.add(
                "proxy",
                "estimates:estimate",
                Cost(entry.seconds, 1000),
                models=[each.task for each in (model, *copies)],
                train=self.source.task,
                validation=validation.task,
                target=samples.without_labels(target),
                estimator=Code(entry.function),
                method=method,
                delta=self.dataset.bounds.delta,
                seed=fits.stream("estimate", target.name),
            )
            errors = fits.errors(model, self.source, target)
            scored = self.graph.add("bounds", "scoring:beside_truth", estimate=found, errors=errors)
            self._record("estimates", {"method": method}, scored, found)

    def _samples(self, max_rows: int | None) -> tuple[Sample, Sample]:
        samples = self.fits.samples
        source, target = (
            samples.side(side, self.split_seed, max_rows)
            for side in (self.pair.source, self.pair.target)
        )
        return samples.like_source(source, source), samples.like_source(source, target)

    def _source_model(self) -> Model:
        model = self.fits.classifier(self.source)
        errors = self.fits.errors(model, self.source, self.target)
        self._record("models", {"state": "trained"}, errors, model.task)
        return model

    def _bound(
        self,
        theorem: str,
        kind: str,
        labels: dict[str, Any],
        posterior: Model,
        both: tuple[Sample, Sample],
        minimiser: Task | None,
        divergence: Task,
        delta: float,
    ) -> None:
        task = self.graph.add(
            "bounds",
            "bounds:bound",
            theorem=theorem,
            draws=[self.fits.draws(posterior, sample) for sample in both],
            minimiser=minimiser,
            positions=[ordered(*both).index(sample) for sample in both],
            divergence=divergence,
            delta=delta,
            certifiable=not (
                self.dataset.checkpoint and self.dataset.checkpoint.may_have_seen_target
            ),
        )
        labels = labels | {"theorem": theorem, "divergence_kind": kind}
        self._record("bounds", labels, task, posterior.task, divergence, *filter(None, [minimiser]))

    def _divergence(self, kind: str, task: Task, critics: str, evaluation: str) -> None:
        self._record(
            "divergences", {"kind": kind, "critics": critics, "evaluation": evaluation}, task
        )

    def _record(self, table: str, labels: dict[str, Any], *tasks: Task) -> None:
        self._records.add(table, self._labels | labels, *tasks)
