"""Ways to train the critics of a divergence.

Members are ordered by model, then direction, then try. In direction 0 a critic is to disagree on
the target and agree on the source; in direction 1, the reverse.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from shiftbound.networks.stack import Stack
from shiftbound.seeds import derive_seed
from shiftbound.settings.schedule import Schedule
from shiftbound.training.engine import Batch
from shiftbound.training.losses import disagreement_margin, margin_loss
from shiftbound.training.samples import Pooled
from shiftbound.training.supervised import label_loss, minimise, of_batch

Shape = tuple[int, int, int]


def second_best_critics(
    model: Stack, pooled: Pooled, schedule: Schedule, seed: int
) -> tuple[Stack, Shape]:
    """Theorem 5: learn the model's label on one side, and its second choice on the other."""
    best, second = model.evaluate(pooled.inputs).argsort(descending=True, stable=True).unbind(2)[:2]
    labels = torch.where(_should_disagree(pooled), second[:, None], best[:, None]).flatten(0, 1)
    start = model.reinitialised(len(labels), seed)
    trained = minimise([start], label_loss(labels), pooled.inputs, pooled.weights, schedule, seed)
    return trained.stacks[0], (len(model), 2, 1)


def margin_pairs(like: Stack, pooled: Pooled, schedule: Schedule, seed: int) -> list[Stack]:
    """Theorem 4: two networks trained together on the margin of their disagreement."""
    should_disagree = _should_disagree(pooled)

    def row_loss(scores: list[Tensor], batch: Batch) -> tuple[Tensor, Tensor]:
        margin, wanted = disagreement_margin(*scores), of_batch(should_disagree, batch)
        return margin_loss(margin, wanted), (margin > 0) != wanted

    starts = [like.reinitialised(2, derive_seed(seed, which)) for which in (0, 1)]
    return minimise(starts, row_loss, pooled.inputs, pooled.weights, schedule, seed).stacks


def _should_disagree(pooled: Pooled) -> Tensor:
    return torch.stack([pooled.in_target, ~pooled.in_target])


AGAINST_MODEL: dict[str, Callable[[Stack, Pooled, Schedule, int], tuple[Stack, Shape]]] = {
    "paper": second_best_critics
}
IN_PAIRS: dict[str, Callable[[Stack, Pooled, Schedule, int], list[Stack]]] = {"paper": margin_pairs}
