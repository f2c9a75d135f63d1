"""An analysis, and the case that it is given to plan: one pair, one model, one pair of seeds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from shiftbound.pipeline.artifacts import Artifact, Draws, Model, Posterior
from shiftbound.pipeline.cache.graph import Task
from shiftbound.pipeline.planning.fits import Fits, PlannedModel
from shiftbound.pipeline.planning.outputs import Outputs, Shelf
from shiftbound.pipeline.planning.pairs import Pair, Side
from shiftbound.pipeline.planning.rows import ModelRow, Run
from shiftbound.pipeline.planning.samples import PlannedSample

Both = tuple[PlannedSample, PlannedSample]


class Case:
    def __init__(self, fits: Fits, pair: Pair, run: Run, outputs: Outputs) -> None:
        self.fits, self.pair, self.run, self._outputs = fits, pair, run, outputs
        self.graph, self.samples, self.dataset = fits.graph, fits.samples, fits.dataset
        self.rows = outputs.rows

    @cached_property
    def both(self) -> Both:
        """The source sample and the target sample."""
        return self.capped(None)

    def capped(self, max_rows: int | None) -> Both:
        source, target = (
            self.samples.side(side, self.run.split_seed, max_rows)
            for side in (self.pair.source, self.pair.target)
        )
        return self.samples.scaled_by(source, source), self.samples.scaled_by(source, target)

    @property
    def has_target_labels(self) -> bool:
        return self.samples.has_labels(self.pair.target)

    @cached_property
    def model_name(self) -> str:
        """In the study's folder, such as `mlp-mnist-half0-split0-seed100`."""
        run = self.run
        return f"{run.model}-{_name(self.pair.source)}-split{run.split_seed}-seed{run.seed}"

    @property
    def target_name(self) -> str:
        return _name(self.pair.target)

    def source_model(self) -> PlannedModel[Model]:
        """Plan it, with its row of `models.csv` and its predictions."""
        model = self.fits.classifier(self.both[0])
        self.rows.add(
            ModelRow(self.run, "trained", self.fits.errors(model, *self.both)), model.task
        )
        self.shelve("models", self.model_name, model.task)
        for side, sample in zip((self.pair.source, self.pair.target), self.both, strict=True):
            name = f"{self.model_name}-on-{_name(side)}"
            self.shelve("predictions", name, self.fits.predictions(model, sample))
        return model

    @cached_property
    def posterior(self) -> PlannedModel[Posterior]:
        return self.fits.posterior(self.both[0])

    @cached_property
    def draws(self) -> list[Task[Draws]]:
        """Of the posterior, on the source and on the target."""
        return self.draws_of(self.posterior, self.both, f"{self.model_name}-posterior")

    def draws_of(
        self, posterior: PlannedModel[Posterior], both: Both, name: str
    ) -> list[Task[Draws]]:
        """`name` is the posterior's in the study's folder."""
        self.shelve("models", name, posterior.task)
        tasks = [self.fits.draws(posterior, sample) for sample in both]
        for side, task in zip((self.pair.source, self.pair.target), tasks, strict=True):
            self.shelve("predictions", f"{name}-on-{_name(side)}", task)
        return tasks

    def shelve(self, shelf: Shelf, name: str, task: Task[Artifact]) -> None:
        self._outputs.shelve(shelf, self.run.dataset, name, task)


def _name(side: Side) -> str:
    return f"{side.name}-half{side.half}"


@dataclass(frozen=True)
class Analysis:
    plan: Callable[[Case], None]
    """Plans one case's tasks, and adds its rows."""
    report: Callable[[Outputs], None]
    """Plans the tables and figures that the rows allow. It is called whatever rows there are."""
    needs_target_labels: bool = True
    """If so, a pair without them is skipped and listed."""
    own_networks: bool = False
    """If so, it gets one case per pair of domains in place of one for each of `models`."""
