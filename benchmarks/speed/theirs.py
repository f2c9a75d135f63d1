"""The baseline's side of a case: one pair and one model at a time. We only supply its rows."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import baseline
import baseline_gibbs
import baseline_proxy
import torch
from torch import Tensor, nn

from shiftbound.pipeline.planning import rows as planned_rows
from shiftbound.pipeline.planning.case import Case as StudyCase
from shiftbound.pipeline.planning.fits import Fits
from shiftbound.pipeline.planning.invariant_fits import InvariantFits
from shiftbound.pipeline.planning.outputs import Outputs
from shiftbound.pipeline.planning.pairs import pairs_of
from shiftbound.pipeline.tasks.reading import unpack_domain
from shiftbound.settings.study import Dataset
from speed.cases import Case
from speed.ours import Plan, Values

Rows = tuple[Tensor, Tensor]


class Clock:
    """Adds up the time of all the calls, and of those that repeat no earlier one."""

    def __init__(self) -> None:
        self.total, self.firsts = 0.0, dict[object, float]()

    def __call__(self, work: object, function: Callable[..., Any], *given: Any, **more: Any) -> Any:
        start = time.perf_counter()
        result = function(*given, **more)
        seconds = time.perf_counter() - start
        self.total += seconds
        self.firsts.setdefault((function, work), seconds)
        return result


@dataclass(frozen=True)
class Run:
    """One model on one pair."""

    key: tuple[str, str, str, str]
    """The dataset, model, source and target."""
    dataset: Dataset
    rows: tuple[Rows, ...]
    clock: Clock
    device: str = "cpu"

    def build(self) -> nn.Module:
        inputs, labels = self.rows[0]
        network = getattr(baseline, self.key[1])(inputs.shape[1:], int(labels.max()) + 1)
        return network.to(self.device)

    def source_model(self) -> nn.Module:
        model, epochs = self.build(), self.dataset.training.epochs
        self.clock(self.key[:3], baseline.train, model, *self.rows[0], epochs=epochs)
        return model

    def terms(self, model: nn.Module, build: baseline.Build, shared: bool) -> list[float]:
        """Both divergences and the adaptability. The last two can be `shared` by both orders."""
        inputs = [inputs for inputs, _ in self.rows]
        both = (self.key[:2], frozenset(self.key[2:])) if shared else self.key
        timed = partial(self.clock, epochs=self.dataset.training.epochs)
        dependent = timed(self.key, baseline.dependent_divergence, model, build, *inputs)
        return [
            dependent,
            max(dependent, timed(both, baseline.independent_divergence, build, *inputs)),
            timed(both, baseline.adaptability, build, *self.rows),
        ]

    def posterior(self, prior: nn.Module) -> baseline_gibbs.Gaussian:
        arguments = prior, *self.rows[0], self.dataset.training.epochs
        return self.clock(self.key[:3], baseline_gibbs.train_posterior, *arguments)

    def gibbs_risks(self, posterior: baseline_gibbs.Gaussian, shared: bool) -> dict[str, float]:
        risk, draws = baseline_gibbs.gibbs_risk, self.dataset.gibbs.draws
        on_source = self.key[:3] if shared else (self.key, "source")
        return {
            "source_risk": self.clock(on_source, risk, posterior, *self.rows[0], draws),
            "target_risk": self.clock(self.key, risk, posterior, *self.rows[1], draws),
        }


_BOUND_TERMS = ("critic_divergence", "independent_critic_divergence", "adaptability")
_priors: dict[object, nn.Module] = {}


def _prior(run: Run) -> nn.Module:
    if run.key[:3] not in _priors:
        _priors[run.key[:3]] = Run(run.key, run.dataset, run.rows, Clock()).source_model()
    return _priors[run.key[:3]]


def fits(run: Run) -> dict[str, float]:
    model = run.source_model()
    names = "dependent_divergence", "independent_divergence", "joint_adaptability"
    return dict(zip(names, run.terms(model, run.build, shared=True), strict=True)) | {
        f"{side}_error": run.clock((run.key, side), baseline.error, model, *rows)
        for side, rows in zip(("source", "target"), run.rows, strict=True)
    }


def study(run: Run) -> dict[str, float]:
    posterior = run.posterior(run.source_model())
    terms = run.terms(posterior.mean, run.build, shared=True)
    return run.gibbs_risks(posterior, shared=True) | dict(zip(_BOUND_TERMS, terms, strict=True))


def gibbs(run: Run) -> dict[str, float]:
    return run.gibbs_risks(run.posterior(_prior(run)), shared=True)


def dann(run: Run) -> dict[str, float]:
    (source, (target, _)), settings = run.rows, run.dataset.dann
    arguments = _prior(run), source, target, *settings.sweep[0].dampings, settings.training.epochs
    posterior = run.clock(run.key, baseline_gibbs.train_dann, *arguments)
    encoder = baseline_gibbs.Frozen(posterior.mean, source[0])
    terms = run.terms(posterior.mean, lambda: nn.Sequential(encoder, baseline_gibbs.head()), False)
    return run.gibbs_risks(posterior, shared=False) | dict(zip(_BOUND_TERMS, terms, strict=True))


def proxy(run: Run) -> dict[str, float]:
    (source, (target, _), validation, held_out), settings = run.rows, run.dataset.proxy
    rows, epochs = (source, validation, target), settings.training.epochs
    candidate, check = (
        run.clock((run.key, role), baseline_proxy.pretrain, *rows, epochs) for role in (0, 1)
    )
    search = candidate, check, *rows, held_out[0], settings.search.training.epochs
    return {
        "disagreement": run.clock(run.key, baseline_proxy.proxy_risk, *search),
        "source_error": baseline.error(candidate, *validation),
        "target_error": baseline.error(candidate, *held_out),
    }


def colour_dann(run: Run) -> dict[str, float]:
    (source, (target, _), validation, held_out), schedule = run.rows, run.dataset.proxy.training
    arguments = source, target, schedule.epochs, schedule.batch_size
    model = run.clock(run.key, baseline_proxy.train_on_digits, *arguments)
    return {
        f"{side}_error": run.clock((run.key, side), baseline.error, model, *rows)
        for side, rows in (("source", validation), ("target", held_out))
    }


_PROTOCOLS = {
    "study": study,
    "colour_dann": colour_dann,
    "gibbs": gibbs,
    "dann": dann,
    "proxy": proxy,
}


def time_baseline(name: str, case: Case, config: dict[str, Any]) -> tuple[float, float, Values]:
    """The time in all, the time without repeated work, and the values."""
    torch.set_num_threads(case.cores)
    torch.manual_seed(0)
    plan, clock = Plan(case, config), Clock()
    if case.quantities:
        values = {
            (*run.key, quantity): value
            for run in _runs(plan, clock)
            for quantity, value in _PROTOCOLS.get(name, fits)(run).items()
        }
    else:
        values = _features(plan, clock)
    return clock.total, sum(clock.firsts.values()), values


def _runs(plan: Plan, clock: Clock) -> Iterator[Run]:
    @cache
    def rows_of(sample: Any) -> Rows:
        found = plan.run([sample.task]).result(sample.task.address)
        return torch.tensor(found.inputs), torch.tensor(found.labels)

    for name, dataset in plan.study.datasets.items():
        is_proxy = not {"proxy_risk", "complexity"}.isdisjoint(dataset.analyses)
        samples = plan.samples(name)
        for model in [dataset.proxy.network] if is_proxy else dataset.models:
            for pair in pairs_of(dataset):
                names = pair.scenario, pair.source.name, pair.target.name
                run = planned_rows.Run(
                    name, "", *names, pair.source.half, pair.target.half, model, 0, 0
                )
                outputs = Outputs(samples.graph, planned_rows.Rows(), plan.study.figures)
                case = StudyCase(Fits(samples, model, 0), pair, run, outputs)
                if is_proxy:
                    sides = [*(planned := InvariantFits(case)).seen, *planned.held_out]
                else:
                    sides = [*case.both]
                key = name, model, pair.source.name, pair.target.name
                yield Run(key, dataset, tuple(map(rows_of, sides)), clock, plan.study.device)


def _features(plan: Plan, clock: Clock) -> Values:
    import baseline_features

    values: Values = {}
    for name, task in zip(plan.study.datasets, plan.tasks, strict=True):
        (encoding,) = task.parents()
        (reading,) = encoding.parents()
        items = unpack_domain(plan.run([reading]).result(reading.address)).items
        weights = encoding.files["weights"].path
        if name == "pacs":
            features = clock(weights, baseline_features.images, items, weights)
        else:
            features = clock(weights, baseline_features.texts, items, weights, "pooled" in name)
        values[name,] = features.numpy()
    return values
