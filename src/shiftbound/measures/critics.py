"""Ways to train the critics of a divergence.

Members are ordered by model, then direction, then try.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from shiftbound._support.seeds import derive_seed
from shiftbound.measures.check_model import self_taught_labels
from shiftbound.measures.risk import predict
from shiftbound.networks.stack import Stack, interleaved, is_linear
from shiftbound.settings.schedule import Schedule
from shiftbound.training.losses import (
    agreement_loss,
    avoidance,
    cross_entropy,
    disagreement_margin,
    is_wrong,
    margin_loss,
)
from shiftbound.training.samples import Pooled
from shiftbound.training.supervised import RowLoss, label_loss, minimise

Shape = tuple[int, int, int]
_DEAD_SCORE = -4
_SATURATED_GAP = 0.9


def second_best_critics(
    model: Stack, pooled: Pooled, schedule: Schedule, seed: int
) -> tuple[Stack, Shape]:
    """Theorem 5: learn the model's label on one side, and its second choice on the other."""
    best, second = model.evaluate(pooled.inputs).argsort(descending=True, stable=True).unbind(2)[:2]
    labels = torch.where(pooled.directions, second[:, None], best[:, None]).flatten(0, 1)
    start = model.reinitialised(len(labels), seed)
    trained = minimise([start], label_loss(labels), pooled.inputs, pooled.weights, schedule, seed)
    return trained.stacks[0], (len(model), 2, 1)


def margin_pairs(like: Stack, pooled: Pooled, schedule: Schedule, seed: int) -> list[Stack]:
    """Theorem 4: two networks trained together on the margin of their disagreement."""
    row_loss = RowLoss(_on_margin, [pooled.directions])
    starts = [like.reinitialised(2, derive_seed(seed, which)) for which in (0, 1)]

    def train(inputs: Tensor, schedule: Schedule) -> list[Stack]:
        return minimise(starts, row_loss, inputs, pooled.weights, schedule, seed).stacks

    def gaps(pair: list[Stack]) -> Tensor:
        first, second = (predict(stack, pooled.inputs) for stack in pair)
        return pooled.gap(first != second).abs()

    pair = train(pooled.inputs, schedule)
    for retry in range(1, 4):
        # A step that is too long can sink all of a network's scores to where softplus is flat.
        # The pair then stays dead, and would report no divergence at all.
        tops = [stack.evaluate(pooled.inputs).amax(2).median(1).values for stack in pair]
        if not (dead := torch.minimum(*tops) < _DEAD_SCORE).any():
            break
        slower = schedule.model_copy(update={"learning_rate": schedule.learning_rate / 4**retry})
        _replace(pair, train(pooled.inputs, slower), dead)

    # Along a long mean that all rows share, a fixed step overshoots, and the pair stalls. Centring
    # cures that, and leaves the class the same where the first layer's bias can take up the mean.
    layer, reached = _first_affine_layer(like, pooled.inputs), gaps(pair)
    if layer is not None and reached.max() < _SATURATED_GAP:
        mean = pooled.inputs.mean(0)
        centred = train(pooled.inputs - mean, schedule)
        for stack in centred:
            stack.state[layer + "bias"] -= stack.state[layer + "weight"] @ mean.flatten()
        _replace(pair, centred, gaps(centred) > reached)
    return pair


def avoiding_critics(
    model: Stack, pooled: Pooled, schedule: Schedule, seed: int
) -> tuple[Stack, Shape]:
    """Tuned: the paper's critics, and three tries with Adam in which any other class will do.

    The tries start from the paper's critics, from the model, and afresh.
    """
    owners = [member for member in range(len(model)) for _ in pooled.directions]
    papers, _ = second_best_critics(model, pooled, schedule, seed)
    fresh = model.reinitialised(len(owners), derive_seed(seed, "fresh"))
    start = interleaved(papers, model.members(owners), fresh)
    labels = predict(model, pooled.inputs)[owners].repeat_interleave(3, 0)
    should_disagree = pooled.directions.repeat(len(model), 1).repeat_interleave(3, 0)
    row_loss = RowLoss(_to_avoid, [labels, should_disagree])
    trained = minimise([start], row_loss, pooled.inputs, pooled.weights, _with_adam(schedule), seed)
    return interleaved(papers, trained.stacks[0]), (len(model), 2, 4)


def likelihood_pairs(like: Stack, pooled: Pooled, schedule: Schedule, seed: int) -> list[Stack]:
    """Tuned: the paper's pairs, and two tries with Adam at the likelihood of disagreeing.

    The tries start from the paper's pairs, and afresh.
    """
    papers = margin_pairs(like, pooled, schedule, seed)
    starts = [
        interleaved(stack, like.reinitialised(2, derive_seed(seed, "fresh", which)))
        for which, stack in enumerate(papers)
    ]
    row_loss = RowLoss(_on_agreement, [pooled.directions.repeat_interleave(2, 0)])
    trained = minimise(starts, row_loss, pooled.inputs, pooled.weights, _with_adam(schedule), seed)
    return [*map(interleaved, papers, trained.stacks, strict=True)]


def guided_critics(
    model: Stack, pooled: Pooled, schedule: Schedule, seed: int
) -> tuple[Stack, Shape]:
    """Learn the model's labels on the source, and on the target those of a check model.

    This critic does not seek the supremum. It disagrees where a better classifier of the target
    would, so its gap follows the gap in error.
    """
    sides = [pooled.inputs[rows] for rows in pooled.directions.flip(0)]
    scores = model.evaluate(sides[0])
    source, target = (inputs.flatten(1).cpu().numpy() for inputs in sides)
    own = scores.argmax(2).cpu().numpy()
    guides = [self_taught_labels(source, row, target, scores.shape[2]) for row in own]
    labels = torch.tensor(np.hstack([own, guides]), device=model.device)
    start = model.reinitialised(len(model), seed)
    trained = minimise([start], label_loss(labels), pooled.inputs, pooled.weights, schedule, seed)
    return trained.stacks[0], (len(model), 1, 1)


def _on_margin(first: Tensor, second: Tensor, should_disagree: Tensor) -> tuple[Tensor, Tensor]:
    margin = disagreement_margin(first, second)
    return margin_loss(margin, should_disagree), (margin > 0) != should_disagree


def _on_agreement(first: Tensor, second: Tensor, should_disagree: Tensor) -> tuple[Tensor, Tensor]:
    one, other = (scores.detach().mT.max(1).indices for scores in (first, second))
    return agreement_loss(first, second, should_disagree), (one != other) != should_disagree


def _to_avoid(scores: Tensor, labels: Tensor, should_disagree: Tensor) -> tuple[Tensor, Tensor]:
    losses = torch.where(should_disagree, avoidance(scores, labels), cross_entropy(scores, labels))
    return losses, is_wrong(scores, labels) != should_disagree


def _first_affine_layer(network: Stack, inputs: Tensor) -> str | None:
    """The prefix of its entries in the state, if the network starts with one on whole rows."""
    prefix, first = next(layer for layer in network.layers if type(layer[1]) is not nn.Flatten)
    affine = is_linear(first) and prefix + "bias" in network.parameter_names
    return prefix if affine and first.in_features == inputs[0].numel() else None


def _replace(pair: list[Stack], others: list[Stack], members: Tensor) -> None:
    for stack, other in zip(pair, others, strict=True):
        for name, value in stack.state.items():
            value[members] = other.state[name][members]


def _with_adam(schedule: Schedule) -> Schedule:
    if schedule.optimiser == "adam":
        return schedule
    changes = {
        "learning_rate": schedule.learning_rate / 10,
        "epochs": math.ceil(schedule.epochs / 2),
    }
    return schedule.model_copy(update=changes | {"optimiser": "adam"})


AGAINST_MODEL = {"paper": second_best_critics, "tuned": avoiding_critics, "guided": guided_critics}
IN_PAIRS = {"paper": margin_pairs, "tuned": likelihood_pairs}
