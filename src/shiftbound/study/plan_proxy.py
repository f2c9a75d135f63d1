"""Plan the analyses of Chuang et al. for one pair of domains and one pair of seeds."""

from dataclasses import dataclass, replace
from typing import Any

from shiftbound._support.seeds import derive_seed
from shiftbound.settings.schedule import Schedule
from shiftbound.study.graph import Cost, Task
from shiftbound.study.pairs import Pair
from shiftbound.study.plan_fits import Fits, Model
from shiftbound.study.records import Records

_NETWORKS = "shiftbound.networks.divided:"


@dataclass(frozen=True)
class Design:
    network: str
    encoder_depth: int
    predictor_depth: int
    width: int
    predictor_width: int


class ProxyAnalyses:
    """Each public method is one of the config's `analyses`."""

    def __init__(
        self, fits: Fits, pair: Pair, split_seed: int, records: Records, labels: dict[str, Any]
    ) -> None:
        self.fits, self.graph, self.settings = fits, fits.graph, fits.dataset.proxy
        self._pair, self._records, self._labels = pair, records, labels
        samples = fits.samples
        self.whole = [
            samples.whole(side.name)
            if pair.scenario == "single_source"
            else samples.side(side, split_seed)
            for side in (pair.source, pair.target)
        ]
        self.whole = [samples.like_source(self.whole[0], sample) for sample in self.whole]
        shares = self.settings.source_held_out, self.settings.target_held_out
        self.held_out, self.seen = (
            [
                samples.part(
                    sample, share, side, derive_seed("validation", sample.name, split_seed)
                )
                for sample, share in zip(self.whole, shares, strict=True)
            ]
            for side in (0, 1)
        )
        self.standard = self._divided(self.settings.division)

    def proxy_risk(self) -> None:
        """Table 1, Table 2 and Figure 9."""
        supervised = [
            self._train(self.standard, role, adapt=False) for role in ("candidate", "check")
        ]
        invariant = [self._train(self.standard, role) for role in ("candidate", "check")]
        checks = {"proxy_risk": invariant[1]}
        if self.settings.complex_division:
            checks["proxy_risk_complex"] = self._train(
                self._divided(self.settings.complex_division), "check"
            )
        for kind, candidate in (("supervised", supervised[0]), ("dann", invariant[0])):
            errors = self._errors(candidate)
            searches = {name: self._proxy(candidate, check) for name, check in checks.items()}
            searches["ben_david"] = self._worst_pair(supervised, minus_source=True)
            if kind == "dann":  # a supervised candidate is not in the invariant class
                searches["ben_david_invariant"] = self._worst_pair(invariant, minus_source=True)
            for method, search in searches.items():
                self._record(
                    "proxy",
                    {"candidate": kind, "method": method},
                    self._beside(search, errors),
                    search,
                    candidate.task,
                )
            detection = self.graph.add(
                "bounds", "scoring:error_detection", search=searches["proxy_risk"], errors=errors
            )
            self._record("error_detection", {"candidate": kind}, detection)

    def complexity(self) -> None:
        """Figures 2 to 5 and 10 to 14."""
        sweeps = self.settings.sweeps
        base = replace(self.standard, predictor_depth=sweeps.fixed_predictor_depth)
        mlp = replace(base, network="dense", predictor_depth=2)
        for sweep, start, field, values in (
            ("encoder_depth", base, "encoder_depth", sweeps.encoder_depths),
            ("encoder_width", base, "width", sweeps.encoder_widths),
            ("predictor_depth", base, "predictor_depth", sweeps.predictor_depths),
            ("predictor_width", base, "predictor_width", sweeps.predictor_widths),
            ("mlp_depth", mlp, "encoder_depth", sweeps.mlp_depths),
        ):
            for value in sorted(set(values)):
                changes: dict[str, Any] = {field: value}
                self._record_sweep(
                    sweep, value, self._train(replace(start, **changes), "candidate")
                )
        self._record_sweep(
            "source_only", base.encoder_depth, self._train(base, "candidate", adapt=False)
        )
        for encoder in ("linear", "nonlinear"):
            toy = self.graph.add(
                "proxy", "toy:toy", Cost(8), encoder=encoder, seed=self.fits.stream("toy")
            )
            self._records.add("toy", {"encoder": encoder, "seed": self.fits.seed}, toy)
        dataset = self.fits.dataset
        if (self._labels["split_seed"], self.fits.seed) != (
            dataset.split_seeds[0],
            dataset.seeds[0],
        ):
            return  # one picture is enough
        if sweeps.mlp_depths:
            deepest = replace(mlp, encoder_depth=max(sweeps.mlp_depths))
            for name, design in (("CNN", base), ("MLP", deepest)):
                model, samples = (
                    self._train(design, "candidate").task,
                    [s.task for s in self.held_out],
                )
                picture = self.graph.add(
                    "proxy", "embedding:tsne", Cost(5), model=model, samples=samples
                )
                self._record("tsne", {"encoder": name}, picture)

    def division(self) -> None:
        """Figures 6 and 7."""
        sweeps = self.settings.sweeps
        for depth in sorted(set(sweeps.divisions)):
            model = self._train(self._divided(depth), "candidate")
            self._record_sweep("division", depth, model)
            for level in sorted(set(sweeps.second_level)):
                search = self._worst_pair(
                    [model, self._train(self._divided(level), "check")], minus_source=False
                )
                labels = {"division": depth, "second_level": level}
                self._record("division", labels, self._beside(search, self._errors(model)), search)

    def embedding_terms(self) -> None:
        """The terms of Theorem 6, for each division."""
        schedule = self._schedule(self.settings.training)
        for depth in sorted(set(self.settings.sweeps.divisions)):
            model = self._train(self._divided(depth), "candidate")
            self._record("division_errors", {"division": depth}, self._errors(model))
            for table, function, samples in (
                (
                    "embedding_terms",
                    "label_free_terms",
                    [*map(self.fits.samples.without_labels, self.whole)],
                ),
                ("joint_risk", "joint", [sample.task for sample in (*self.seen, *self.held_out)]),
            ):
                task = self.fits.fit(
                    "proxy",
                    f"embedding:{function}",
                    model.name,
                    self.seen,
                    schedule,
                    4,
                    model=model.task,
                    samples=samples,
                )
                self._record(table, {"division": depth}, task)

    def early_stopping(self) -> None:
        """Figure 8."""
        count, epochs = self.settings.checkpoints, self.settings.training.epochs
        checkpoints = sorted({-(-epochs * step // count) for step in range(1, count + 1)})
        course = self._train(self.standard, "candidate", checkpoints=checkpoints)
        search = self._proxy(course, self._train(self.standard, "check"), len(checkpoints))
        self._record(
            "early_stopping", {}, self._beside(search, self._errors(course)), search, course.task
        )

    def _divided(self, division: int) -> Design:
        settings = self.settings
        return Design(
            settings.network, division, settings.depth - division, settings.width, settings.width
        )

    def _train(self, design: Design, role: str, adapt: bool = True, **extra: Any) -> Model:
        options: dict[str, Any] = {
            name: value for name, value in vars(design).items() if name != "network"
        }
        if design.network == "convolutional":
            options["channel_dropout"] = (self._pair.source.name, self._pair.target.name) == (
                "mnist",
                "mnist_m",
            )
        name, source = f"{role} {design}", self.seen[0]
        start = self.fits.untrained(source, _NETWORKS + design.network, options, name)
        if adapt:
            extra |= {
                "target": self.fits.samples.without_labels(self.seen[1]),
                "alpha": self.settings.search.alpha,
            }
        task = self.fits.fit(
            "proxy",
            "invariant:invariant",
            name,
            [source],
            self._schedule(self.settings.training),
            self._work(design) * (3 if adapt else 1),
            start=start.task,
            source=source.task,
            validation=self.held_out[0].task,
            **extra,
        )
        return Model(task, name)

    def _proxy(self, candidate: Model, check: Model, members: int = 1) -> Task:
        return self._search(
            "proxy", [candidate, check], members, candidate=candidate.task, check_model=check.task
        )

    def _worst_pair(self, pair: list[Model], minus_source: bool) -> Task:
        return self._search(
            "worst_pair", pair, 2, models=[model.task for model in pair], minus_source=minus_source
        )

    def _search(self, function: str, of: list[Model], networks: int, **arguments: Any) -> Task:
        search, hide = self.settings.search, self.fits.samples.without_labels
        return self.fits.fit(
            "proxy",
            f"proxy:{function}",
            " ".join(model.name for model in of),
            self.seen[:1],
            self._schedule(search.training),
            3 * networks * self._work(self.standard),
            samples=[
                self.seen[0].task,
                hide(self.seen[1]),
                self.held_out[0].task,
                hide(self.held_out[1]),
            ],
            search=search.model_dump(exclude={"training"}),
            **arguments,
        )

    def _errors(self, model: Model) -> Task:
        source, target = (sample.task for sample in self.held_out)
        return self.graph.add(
            "proxy", "invariant:held_out_errors", model=model.task, source=source, target=target
        )

    def _beside(self, search: Task, errors: Task) -> Task:
        return self.graph.add("bounds", "scoring:beside_errors", search=search, errors=errors)

    def _schedule(self, schedule: Schedule) -> Schedule:
        return self.fits.with_precision(schedule)

    def _work(self, design: Design) -> float:
        """Roughly, relative to the MLP."""
        depth = design.encoder_depth + design.predictor_depth
        return (
            60 * (design.width / 128) ** 2 if design.network == "convolutional" else 0.6 + depth / 7
        )

    def _record_sweep(self, sweep: str, value: int, model: Model) -> None:
        self._record(
            "complexity", {"sweep": sweep, "value": value}, self._errors(model), model.task
        )

    def _record(self, table: str, labels: dict[str, Any], *tasks: Task) -> None:
        self._records.add(table, self._labels | labels, *tasks)
