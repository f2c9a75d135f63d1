"""Plan the networks of Chuang et al. for one case: candidates, check models and searches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from shiftbound._support.seeds import derive_seed
from shiftbound.pipeline.artifacts import Sample, UnlabelledSample
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.case import Case
from shiftbound.pipeline.planning.fits import PlannedModel
from shiftbound.pipeline.tasks import invariant, proxy, scoring
from shiftbound.pipeline.tasks.proxy import Disagreement
from shiftbound.settings.proxy import DisagreementSchedule

Invariant = PlannedModel[invariant.InvariantModel]


@dataclass(frozen=True)
class Design:
    network: str
    encoder_depth: int
    predictor_depth: int
    width: int
    predictor_width: int

    @property
    def seed_name(self) -> str:
        """Random streams derive from this text, so any change to it changes every result."""
        return (
            f"Design(network='{self.network}', encoder_depth={self.encoder_depth}, "
            f"predictor_depth={self.predictor_depth}, width={self.width}, "
            f"predictor_width={self.predictor_width})"
        )

    @property
    def work(self) -> float:
        """Roughly, relative to the MLP."""
        depth = self.encoder_depth + self.predictor_depth
        if self.network == "convolutional":
            return 60 * (self.width / 128) ** 2
        if self.network == "compact":  # its first layer, which grows with the width, weighs most
            return (7 + depth) * self.width / 48
        return 0.6 + depth / 7


class InvariantFits:
    """`seen` and `held_out` are the source's and the target's rows to train on, and to score."""

    def __init__(self, case: Case) -> None:
        self._case, self._fits, self.settings = case, case.fits, case.dataset.proxy
        samples, pair, split_seed = case.samples, case.pair, case.run.split_seed
        whole = [
            samples.whole(side.name)
            if pair.scenario == "single_source"
            else samples.side(side, split_seed)
            for side in (pair.source, pair.target)
        ]
        self.whole = [samples.scaled_by(whole[0], sample) for sample in whole]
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
        divided = self.divided(self.settings.division)
        self.standard = replace(
            divided, predictor_depth=self.settings.predictor_depth or divided.predictor_depth
        )

    def divided(self, division: int) -> Design:
        """The network of the fixed total depth, with `division` layers in its encoder."""
        settings = self.settings
        return Design(
            settings.network, division, settings.depth - division, settings.width, settings.width
        )

    def train(
        self, design: Design, role: str, adapt: bool = True, checkpoints: Sequence[int] = ()
    ) -> Invariant:
        """By DANN if `adapt`, else on the source alone. Each `role` has its own random streams."""
        fits, run, source = self._fits, self._case.run, self.seen[0]
        options = {name: value for name, value in vars(design).items() if name != "network"}
        if design.network == "convolutional":
            options["channel_dropout"] = (run.source, run.target) == ("mnist", "mnist_m")
        name, architecture = f"{role} {design.seed_name}", "shiftbound.networks.divided:"
        start = fits.untrained(source, architecture + design.network, options, name)
        schedule, work = (
            fits.with_precision(self.settings.training),
            design.work * (3 if adapt else 1),
        )
        task = fits.stub(
            invariant.invariant, "proxy", [source], schedule, work, keeps_weights=True
        )(
            start.result,
            source.result,
            validation=self.held_out[0].result,
            target=fits.samples.without_labels(self.seen[1]) if adapt else None,
            alpha=self.settings.search.alpha if adapt else 0.0,
            discriminator_shape=self._discriminator_shape(design) if adapt else {},
            checkpoints=list(checkpoints),
            schedule=schedule,
            seed=fits.seed_of(name, [source]),
        )
        model = PlannedModel(task, name)
        self._shelve(model, design, role, adapt, bool(checkpoints))
        return model

    def proxy(self, candidate: Invariant, check: Invariant, members: int = 1) -> Task[Disagreement]:
        """The most that a good check model disagrees with the candidate (Algorithm 1)."""
        schedule, work = self._search_schedule, 3 * members * self.standard.work
        return self._fits.stub(proxy.proxy, "proxy", self.seen[:1], schedule, work)(
            candidate.result,
            check.result,
            *self._domains(),
            search=self.settings.search,
            schedule=schedule,
            seed=self._search_seed([candidate, check]),
        )

    def worst_pair(self, pair: Sequence[Invariant], minus_source: bool) -> Task[Disagreement]:
        """The most that two good models disagree, when both may move."""
        schedule, work = self._search_schedule, 6 * self.standard.work
        return self._fits.stub(proxy.worst_pair, "proxy", self.seen[:1], schedule, work)(
            [model.result for model in pair],
            minus_source,
            *self._domains(),
            search=self.settings.search,
            schedule=schedule,
            seed=self._search_seed(pair),
        )

    def errors(self, model: Invariant) -> Task[invariant.HeldOutErrors]:
        source, target = (sample.result for sample in self.held_out)
        plan = self._case.graph.stub(invariant.held_out_errors, "proxy", gpu=True)
        return plan(model.result, source, target)

    def scored(self, search: Task[Disagreement], model: Invariant) -> Task[scoring.ScoredSearch]:
        plan = self._case.graph.stub(scoring.beside_errors, "bounds")
        return plan(search.result, self.errors(model).result)

    @property
    def _search_schedule(self) -> DisagreementSchedule:
        return self._fits.with_precision(self.settings.search.training)

    def _discriminator_shape(self, design: Design) -> dict[str, int]:
        if design.network == "convolutional":
            return {}
        return self.settings.discriminator.model_dump() | {"convolutions": False}

    def _search_seed(self, models: Sequence[Invariant]) -> int:
        return self._fits.seed_of(" ".join(model.name for model in models), self.seen[:1])

    def _domains(self) -> tuple[list[Sample], list[UnlabelledSample]]:
        sources, targets = zip(self.seen, self.held_out, strict=True)
        return [s.result for s in sources], [*map(self._fits.samples.without_labels, targets)]

    def _shelve(
        self, model: Invariant, design: Design, role: str, adapt: bool, epochs: bool
    ) -> None:
        case = self._case
        encoder = f"{design.encoder_depth}x{design.width}"
        predictor = f"{design.predictor_depth}x{design.predictor_width}"
        words = [case.model_name, "to", case.target_name, role, "dann" if adapt else "supervised"]
        name = "-".join([*words, design.network, encoder, predictor])
        case.shelve("models", f"{name}-checkpoints" if epochs else name, model.task)
        if role == "candidate" and not epochs:
            predictions = self._fits.predictions(model, self.held_out[1], "proxy")
            case.shelve("predictions", f"{name}-on-held-out-target", predictions)
