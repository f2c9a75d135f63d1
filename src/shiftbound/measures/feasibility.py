"""Which check models Algorithm 1 of Chuang et al. may use.

A check model must keep its objective, source error + alpha x Jensen-Shannon, low. That is tested in
two ways. The absolute condition shuts out a model that never aligned the domains. The relative
one shuts out a model that the search has made worse than it was.
"""

from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor

from shiftbound.settings.proxy import Search
from shiftbound.training.invariant import Classifier, jensen_shannon
from shiftbound.training.samples import Labelled, Unlabelled


def half[Sample: (Labelled, Unlabelled)](
    sample: Sample, purpose: Literal["start", "test"]
) -> Sample:
    """The held-out rows that give the start value, or the others, which test later epochs."""
    first = int(purpose == "test" and len(sample) > 1)  # a single row has to serve both
    taken = {name: rows[first::2] for name, rows in vars(sample).items() if rows is not None}
    return replace(sample, **taken)


@dataclass(frozen=True)
class Reading:
    """A check model's objective on some held-out rows, with one entry per member."""

    objective: Tensor
    divergence: Tensor
    variance: Tensor
    """Of the objective, from the sampling of the rows."""

    @classmethod
    def of(cls, model: Classifier, source: Labelled, target: Unlabelled, alpha: float) -> Reading:
        losses = model.domain_losses(source.unlabelled(), target)
        error, divergence = model.source_error(source), jensen_shannon(*losses)
        # Laplace's rule, since no mistakes among a few rows does not mean no uncertainty.
        rate = (error * len(source) + 1) / (len(source) + 2)
        of_losses = sum(side.var(1, correction=0) / side.shape[1] for side in losses) / 4
        variance = rate * (1 - rate) / len(source) + alpha**2 * of_losses
        return cls(error + alpha * divergence, divergence, variance)

    def meets_absolute_limits(self, search: Search) -> Tensor:
        aligned = self.divergence <= search.max_divergence
        return aligned if search.epsilon is None else aligned & (self.objective <= search.epsilon)


class Constraint:
    """The test of feasibility for `model`, which the search goes on to change in place."""

    def __init__(
        self, model: Classifier, source: Labelled, target: Unlabelled, search: Search
    ) -> None:
        self._model, self._search = model, search
        self._test_rows = half(source, "test"), half(target, "test")
        self.pretrained = Reading.of(model, source, target, search.alpha)
        start = Reading.of(model, half(source, "start"), half(target, "start"), search.alpha)
        test = Reading.of(model, *self._test_rows, search.alpha)
        slack = torch.maximum(
            search.standard_errors * (start.variance + test.variance).sqrt(),
            (search.relative_slack * start.objective).clamp_min(search.least_slack),
        )
        self.limit = start.objective + slack

    def holds(self) -> Tensor:
        """For each member as it is now."""
        now = Reading.of(self._model, *self._test_rows, self._search.alpha)
        return now.meets_absolute_limits(self._search) & (now.objective <= self.limit)
